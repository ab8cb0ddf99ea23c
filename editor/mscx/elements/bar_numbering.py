"""What a MuseScore file says of its bars' numbers."""

from lxml import etree

from scorewright.core.score.model import Numbering

_RESTART = "LayoutBreak[subtype = 'section' and not(startWithMeasureOne = '0')]"


def read_numbering(measure: etree._Element) -> Numbering:
    """`measure` is the top staff's. A section break counts on the measure before it, or on a frame between them."""
    restarts = False
    for before in measure.itersiblings(preceding=True):
        if before.find("multiMeasureRest") is not None:
            continue
        restarts = restarts or bool(before.xpath(_RESTART))
        if before.tag == "Measure":
            break
    is_counted = measure.findtext("irregular") in (None, "0")
    return Numbering(is_counted, restarts, int(measure.findtext("noOffset") or 0))
