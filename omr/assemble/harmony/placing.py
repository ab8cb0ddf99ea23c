"""Gives the chord symbols of all the pages one naming, and puts them and the diagrams in their bars."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scorewright.core.notation.chord_names import Naming, naming_of
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Direction
from scorewright.omr.assemble.common.model import Harmony, PrintedBar, Row, WorkingPage
from scorewright.omr.assemble.harmony.beats import bar_of, find_onsets, note_places


def naming_on(pages: Sequence[WorkingPage]) -> Naming:
    naming = naming_of(name for page in pages for each in page.harmony for name in each.names)
    return "german-signs" if naming == "english" and _b_for_b_flat(pages) else naming


def _b_for_b_flat(pages: Sequence[WorkingPage]) -> tuple[WorkingPage, Harmony] | None:
    """The first plain B, if it must be German: every B stands in a flat key, and no chord is called B flat."""
    named = [(page, each, name.strip("()")) for page in pages for each in page.harmony for name in each.names]
    on_b = [(page, each, name) for page, each, name in named if name.startswith("B")]
    for _, each, name in on_b:
        fifths = next((fifths for x, fifths in reversed(each.row.keys) if x < each.box.right), 0)
        if name.startswith(("Bb", "Bes")) or fifths >= 0:
            return None
    return next(((page, each) for page, each, name in on_b if name == "B"), None)


def marks_of(harmony: Harmony, naming: Naming) -> Iterator[Mark]:
    side = "below" if harmony.box.y > harmony.row.box.y else ""
    yield from (Mark("chord", parse_chord(name, naming).spelt(), side) for name in harmony.names)
    if harmony.diagram:
        yield Mark("diagram", str(harmony.diagram))


def place_harmony(pages: Sequence[WorkingPage]) -> Naming:
    """Runs once the rhythm is known. Returns the naming of the chord symbols."""
    naming = naming_on(pages)
    if first := _b_for_b_flat(pages):
        page, each = first
        if not any(name.startswith("H") for other in pages for own in other.harmony for name in own.names):
            message = "the chord symbol B is taken as B flat throughout, as in German, because of the key"
            page.remark(each.box, message, each.row, kind="marks")
    by_place: dict[tuple[PrintedBar, Row], list[Harmony]] = defaultdict(list)
    for each in (each for page in pages for each in page.harmony):
        by_place[bar_of(each), each.row].append(each)
    for (bar, row), moments in by_place.items():
        notes = note_places(bar, row)
        for each, onset in zip(moments, find_onsets(moments, notes, bar.length, bar.metre), strict=True):
            bar.timed += [(row, Direction(onset, mark)) for mark in marks_of(each, naming)]
    return naming
