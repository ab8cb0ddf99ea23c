"""Chord symbols and diagrams that the plan lacks, adds, names otherwise or puts on another beat."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from scorewright.core.notation.chord_names import Naming
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.diagrams import parse_diagram
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import Ticks, format_beat
from scorewright.core.score.model import Direction, Score
from scorewright.omr.assemble.common.model import Figures, Harmony
from scorewright.omr.assemble.harmony.beats import HALF_HEAD_SP, find_onsets
from scorewright.omr.assemble.harmony.finding import REACH_SP
from scorewright.omr.assemble.harmony.placing import marks_of, naming_on
from scorewright.omr.verify.alignment.notes import Overlay, with_neighbours
from scorewright.omr.verify.disputes.dispute import Dispute

_WORDS = {"chord": "chord symbol", "diagram": "chord diagram"}
# The recogniser often loses a raised figure or a flat, so only the letters of a scan's roots are compared.
SCANNED_CERTAINTY = 0.6


class _Printed(NamedTuple):
    mark: Mark
    harmony: Harmony
    # None where the bar's notes do not show it.
    onset: Ticks | None


def check_harmony(score: Score, bars: Sequence[Sequence[Overlay]]) -> Iterator[Dispute]:
    pages = {cell.page.assembled for overlays in bars for overlay in overlays for cell in overlay.cells}
    naming = naming_on(list(pages)) if score.chord_names == "english" else score.chord_names
    for overlays in bars:
        for overlay, near in with_neighbours(overlays):
            for name in _WORDS:
                printed, written = _printed(overlay, name, naming), _written(overlay, name)
                if (printed or written) and not _is_on_next_staff(overlay, near, name, naming):
                    yield from _compare(overlay, printed, written, naming)


def _printed(overlay: Overlay, name: str, naming: Naming) -> list[_Printed]:
    found = []
    for cell in overlay.cells:
        right = cell.right if cell.right < cell.row.system.bars[-1].right - 1 else cell.page.assembled.width
        left = cell.left if cell.left > cell.row.system.bars[0].right - 1 else 0
        moments = [h for h in cell.page.assembled.harmony if h.row is cell.row and left <= h.x + HALF_HEAD_SP < right]
        onsets = onsets_by_plan(overlay, moments) if moments else []
        for each, onset in zip_longest(moments, onsets):
            found += [_Printed(mark, each, onset) for mark in marks_of(each, naming) if mark.name == name]
    return found


def onsets_by_plan(overlay: Overlay, moments: Sequence[Harmony | Figures]) -> list[Ticks]:
    """The moments' onsets by the plan's own rhythm. None are known where its notes are not the page's."""
    if len(overlay.bars) > 1 or len(overlay.cells) > 1 or overlay.lone_notes or overlay.lone_heads:
        return []
    bar = overlay.bars[0]
    notes = {m.notes[0].event.onset: m.heads[0].x for m in overlay.matches if not m.notes[0].event.grace}
    events = [event for staff in overlay.staves for voice in bar.staves[staff].voices for event in voice]
    rests = sorted(event.onset for event in events if event.value and not event.notes)
    printed_rests = overlay.cells[0].rests
    if len(rests) == len(printed_rests):
        notes = {onset: rest.x for onset, rest in zip(rests, printed_rests, strict=True)} | notes
    elif rests:
        return []
    return find_onsets(moments, notes, bar.length, bar.metre)


def _written(overlay: Overlay, name: str) -> list[Direction]:
    """The plan's marks of this name, once each where parts share the staff, and the played one of a moment first."""
    found = []
    for bar in overlay.bars:
        own = {each for staff in overlay.staves for each in bar.staves[staff].directions if each.mark.name == name}
        found += sorted(own, key=lambda each: (each.onset, each.mark.value.startswith("("), each.mark))
    return found


def _is_on_next_staff(overlay: Overlay, near: Sequence[Overlay], name: str, naming: Naming) -> bool:
    """Symbols between two staves may be under the one or over the other."""

    def sides(each: Overlay) -> tuple[list[object], list[object]]:
        printed = [_sound(own.mark, True) for own in _printed(each, name, naming)]
        return printed, [_sound(own.mark, True) for own in _written(each, name)]

    return any(
        other is not overlay and sides(other) == sides(overlay)[::-1] and not all(sides(other)) for other in near
    )


def _sound(mark: Mark, is_exact: bool) -> object:
    if mark.name == "diagram":
        return tuple(max(fret, -1) for fret in parse_diagram(mark.value).frets)
    chord = parse_chord(mark.value)
    return chord.sound if is_exact else chord.root and chord.root[0]


def _compare(overlay: Overlay, printed: list[_Printed], written: list[Direction], naming: Naming) -> Iterator[Dispute]:
    shown_sounds, meant_sounds = ([_sound(each.mark, overlay.is_exact) for each in side] for side in (printed, written))
    for tag, first, last, start, end in SequenceMatcher(None, shown_sounds, meant_sounds, False).get_opcodes():
        for on_page, in_plan in zip_longest(printed[first:last], written[start:end]):
            if tag != "equal":
                yield from _difference(overlay, on_page, in_plan, naming)
            elif overlay.is_exact and is_on_another_note(overlay, on_page.onset, in_plan.onset):
                beat, meant = (format_beat(each.onset or 0, overlay.bars[0].metre.beat) for each in (in_plan, on_page))
                shown = f"the {_WORDS[in_plan.mark.name]} {_shown(in_plan.mark, naming)}"
                yield _dispute(overlay, on_page, f"the page has {shown} on beat {meant}, and the plan on beat {beat}")


def is_on_another_note(overlay: Overlay, printed: Ticks | None, written: Ticks) -> bool:
    """Between the same two notes, the page does not say which beat is meant."""
    if printed is None or printed == written:
        return False
    low, high = sorted((printed, written))
    return any(low <= onset <= high for onset in (0, *(note.event.onset for note in overlay.notes)))


def _difference(
    overlay: Overlay, printed: _Printed | None, written: Direction | None, naming: Naming
) -> Iterator[Dispute]:
    if printed is None:
        # A scan's symbols may have gone unseen, and so may a diagram that is a picture or one glyph.
        assert written
        is_kind_read = written.mark.name == "chord" or any(cell.page.assembled.grids for cell in overlay.cells)
        if overlay.is_exact and is_kind_read and not _is_among_words(overlay, written.mark):
            text = f"the plan has the {_WORDS[written.mark.name]} {_shown(written.mark, naming)}, which the page lacks"
            yield _dispute(overlay, None, text)
        return
    shown = f"the {_WORDS[printed.mark.name]} {_shown(printed.mark, naming)}"
    if written is None:
        yield _dispute(overlay, printed, f"the page has {shown}, which the plan lacks")
    elif not printed.harmony.is_unclear:
        yield _dispute(overlay, printed, f"the page has {shown}, and the plan {_shown(written.mark, naming)}")


def _is_among_words(overlay: Overlay, mark: Mark) -> bool:
    """Whether its text stands by the bar, though it was not taken for a chord symbol."""
    return any(
        mark.value.startswith(word.text) or word.text == mark.value.strip("()")
        for cell in overlay.cells
        for word in cell.page.assembled.words
        if cell.left < word.box.x < cell.right and 0 < cell.row.box.top - word.box.y < REACH_SP
    )


def _shown(mark: Mark, naming: Naming) -> str:
    return parse_chord(mark.value).spelt(naming) if mark.name == "chord" else mark.value


def _dispute(overlay: Overlay, printed: _Printed | None, text: str) -> Dispute:
    cell = next((cell for cell in overlay.cells if printed and cell.row is printed.harmony.row), overlay.cells[0])
    spots = [cell.page.spot(printed.harmony.box if printed else cell.box)]
    certainty = 1.0 if overlay.is_exact else SCANNED_CERTAINTY
    bar, staff, account = overlay.bars[0].number, overlay.staves[0], text.replace("the plan", "the score")
    return Dispute(bar, staff, "marks", "chord symbol", text, certainty, spots=spots, account=account)
