"""The stand-ins that a file keeps for its multi-bar rests. They copy what the bars under them hold."""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from scorewright.editor.mscx.elements.walk import Element, measures_of, remove


@contextmanager
def without_multirests(score: Element) -> Iterator[None]:
    """Take the stand-ins out for the block, and put back those whose bars have not changed.

    MuseScore makes the others again on loading.
    """
    bodies = score.findall("Staff")
    by_staff = [body.findall("Measure[multiMeasureRest]") for body in bodies]
    measures = [measures_of(body) for body in bodies] if any(by_staff) else []
    runs = []
    for stand_ins in zip(*by_staff, strict=False) if len(set(map(len, by_staff))) == 1 else ():
        # A stand-in follows the first of its bars.
        if (first := stand_ins[0].getprevious()) is not None and first in measures[0]:
            start = measures[0].index(first)
            covered = [staff[start : start + int(stand_ins[0].findtext("multiMeasureRest") or 1)] for staff in measures]
            runs.append((stand_ins, covered))
    remove(*(stand_in for stand_ins in by_staff for stand_in in stand_ins))
    resting = [(stand_ins, covered, _state(covered)) for stand_ins, covered in runs]
    yield
    for stand_ins, covered, state in resting if score.findall("Staff") == bodies else ():
        if _state(covered) == state:
            for stand_in, (first, *_) in zip(stand_ins, covered, strict=True):
                first.addnext(stand_in)


def _state(covered: list[list[Element]]) -> list[object]:
    """For each bar: its staff, the bar that follows it within the rest, and what it holds."""
    return [
        (measure.getparent(), measure is run[-1] or measure.getnext(), etree.tostring(measure, with_tail=False))
        for run in covered
        for measure in run
    ]


def drop_multirests(score: Element) -> None:
    """Remove the stand-ins, which MuseScore makes again on loading."""
    remove(*score.findall("Staff/Measure[multiMeasureRest]"))
