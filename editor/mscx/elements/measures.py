"""Small changes to one `<Measure>`, and the parts of a new one."""

from lxml import etree

from scorewright.core.notation.time import WHOLE, Ticks, format_wholes
from scorewright.editor.mscx.elements.walk import Element, add, child_of, make, remove

OPENING_ORDER = ("Clef", "KeySig", "TimeSig")


def length_of(signature: Element) -> Ticks:
    return int(signature.findtext("sigN") or 4) * WHOLE // int(signature.findtext("sigD") or 4)


def open_with(measure: Element, sign: Element) -> None:
    voice = child_of(measure, "voice")
    earlier = OPENING_ORDER[: OPENING_ORDER.index(str(sign.tag))]
    voice.insert(next((n for n, child in enumerate(voice) if child.tag not in earlier), len(voice)), sign)


def bar_rest(length: Ticks) -> Element:
    return make("Rest", durationType="measure", duration=format_wholes(length))


def empty_bar(length: Ticks) -> Element:
    measure = etree.Element("Measure")
    add(measure, "voice").append(bar_rest(length))
    return measure


def free_stems(measure: Element) -> bool:
    """Leave stems and beams to MuseScore, and say whether any was fixed. Stems that tell two voices apart stay."""
    if measure.find(".//staffMove") is not None:
        return False
    settings = measure.findall("voice/Beam/Fragment")
    if len(measure.xpath("voice[Chord]")) == 1:
        settings += measure.findall("voice/*/StemDirection")
    remove(*settings)
    return bool(settings)
