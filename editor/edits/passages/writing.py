"""Putting a checked passage into a score, and joining it to the bars around."""

from collections.abc import Iterator
from dataclasses import replace

from scorewright.core.findings import Finding
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.signs import parse_clef, parse_key
from scorewright.core.plan.checks import broken_roadmap
from scorewright.core.plan.staff_bars import MARK_FIELDS
from scorewright.core.rules.accidentals import add_needed_accidentals, drop_needed_accidentals
from scorewright.core.rules.boundaries import SlurEnd, StaffBarPlace, crossing_lines, crossing_slurs, sign_in_force
from scorewright.core.rules.spans import direction_order, mark_octave_shifts
from scorewright.core.rules.ties import check_ties, link_ties
from scorewright.core.score.model import Direction, Part, Score, StaffBar
from scorewright.editor.edits.passages.checking import Checked

# A bar's field -> the attributes that it sets.
_FRAME = {"repeat": ("repeat_start", "repeat_times"), "volta": ("volta",), "barline": ("barline",), "sign": ("signs",)}
_FRAME["jump"] = ("jumps",)


def put_passage(score: Score, checked: Checked) -> list[Finding]:
    """A staff or a field that the passage leaves out stays as it is. Returns warnings."""
    numbers = range(checked.first, max(checked.entries) + 1)
    inside = {(n, staff) for n in numbers for staff, new in enumerate(checked.bar(n).staves) if new.known}
    after = {
        (staff, name): sign_in_force(score, staff, name, numbers.stop)
        for _, staff in inside
        for name in ("clef", "key")
    }
    warnings = list(checked.warnings)
    for number, entry in checked.entries.items():
        for attribute in (attribute for field in entry for attribute in _FRAME.get(field, ())):
            setattr(score.bars[number - 1], attribute, getattr(checked.bar(number), attribute))
    for part, written in zip(score.parts, checked.excerpt.parts, strict=True):
        drop_needed_accidentals(checked.excerpt, written)
        if any(
            checked.bar(n).staves[staff].known or checked.bar(n).staves[staff].directions
            for n in numbers
            for staff in part.staves
        ):
            warnings += _put_part(score, part, checked, numbers, inside)
    if any(field in entry for entry in checked.entries.values() for field in _FRAME):
        warnings += broken_roadmap(score)
    if any("key" in entry for entry in checked.entries.values()):
        # A bar's key lasts.
        after = {place: sign for place, sign in after.items() if place[1] == "clef"}
    warnings += _restore_signs(score, after, numbers.stop)
    return warnings


def _put_part(
    score: Score, part: Part, checked: Checked, numbers: range, inside: set[StaffBarPlace]
) -> Iterator[Finding]:
    drop_needed_accidentals(score, part)
    slurs = list(crossing_slurs(score, part, inside))
    lines = [
        (number, staff, direction)
        for staff in part.staves
        for number, direction in crossing_lines(score, staff, inside)
    ]
    for number in numbers:
        for staff in part.staves:
            bar, new = score.bars[number - 1], checked.bar(number).staves[staff]
            bar.staves[staff] = (
                _replacing(bar.staves[staff], new, number == numbers[0])
                if new.known
                else _with_fields(bar.staves[staff], new)
            )
    for number, staff, direction in lines:
        score.bars[number - 1].staves[staff].directions.append(direction)
        score.bars[number - 1].staves[staff].directions.sort(key=direction_order)
    for inner, outer in slurs:
        if not _reattach(inner):
            outer.placed.event.marks.remove(outer.mark)
            yield _warning(
                score,
                inner.placed.bar.number,
                inner.placed.staff,
                "a slur that reached in here has no note left, and was removed",
            )
    yield from _join_ties(score, part, numbers)
    for placed in score.events(part):
        for note in placed.event.notes:
            note.shift = 0
    mark_octave_shifts(score, part)
    if not part.instrument.kit:
        add_needed_accidentals(score, part)


def _replacing(old: StaffBar, new: StaffBar, is_first: bool) -> StaffBar:
    # A new key and the opening clef belong to the place, unless the passage has its own.
    standing = ({"key", "clef"} if is_first else {"key"}) - {mark.name for onset, mark in new.directions if not onset}
    kept = [d for d in old.directions if not d.onset and d.mark.name in (*standing, "instrument")]
    # The passage's changes of instrument are in the file already.
    new.directions = [*kept, *(d for d in new.directions if d.mark.name != "instrument")]
    for events in new.voices:
        for event in events:
            event.marks = [m._replace(value=f"new {m.value}") if m.is_slur else m for m in event.marks]
    return new


def _with_fields(old: StaffBar, new: StaffBar) -> StaffBar:
    """A staff that the passage leaves out, with the key, tempo or rehearsal mark that its bar gives."""
    given = {mark.name for _, mark in new.directions if mark.name in MARK_FIELDS}
    kept = [direction for direction in old.directions if direction.onset or direction.mark.name not in given]
    return replace(old, directions=[*new.directions, *kept])


def _reattach(end: SlurEnd) -> bool:
    bar, staff, voice, old = end.placed
    candidates = [
        (number, event) for number, events in enumerate(bar.staves[staff].voices) for event in events if event.notes
    ]
    if nearest := min(
        candidates,
        key=lambda found: (abs(found[1].onset - old.onset), found[0] != voice, found[1].grace != old.grace),
        default=None,
    ):
        nearest[1].marks.append(end.mark)
    return nearest is not None


def _join_ties(score: Score, part: Part, numbers: range) -> Iterator[Finding]:
    around = [placed for placed in score.events(part) if numbers[0] - 1 <= placed.bar.number <= numbers.stop]
    notes = {note for placed in around for note in placed.event.notes}
    for placed in around:
        for note in placed.event.notes:
            if placed.bar.number >= numbers[0] and note.tied_from not in notes:
                note.tied_from = None
    reaching = {note.tied_from for note in notes}
    loose = [
        placed
        for placed in around
        if placed.bar.number < numbers.stop and any(n.tie and n not in reaching for n in placed.event.notes)
    ]
    link_ties(score, part, loose)
    for note in notes:
        if note.tied_from and note.tied_from.midi != note.midi:
            note.tied_from = None
    for flaw in check_ties(score, part, loose):
        yield _warning(score, flaw.bar, flaw.staff, "a tie has no note of its pitch to go to, and was left out")


def _restore_signs(score: Score, signs: dict[tuple[int, str], str], number: int) -> Iterator[Finding]:
    """The bars after the passage keep their clefs and keys."""
    for (staff, name), sign in signs.items() if number <= len(score.bars) else ():
        directions = score.bars[number - 1].staves[staff].directions
        now = sign_in_force(score, staff, name, number)
        is_same = (
            parse_clef(now) == parse_clef(sign) if name == "clef" else parse_key(now).alters == parse_key(sign).alters
        )
        if not is_same and not any(not onset and mark.name == name for onset, mark in directions):
            directions.insert(0, Direction(0, Mark(name, sign)))
            yield _warning(
                score, number, staff, f"the {name} goes back to {sign} here; for a lasting change use `edit`"
            )


def _warning(score: Score, number: int, staff: int, message: str) -> Finding:
    return Finding(message, number, score.staff_ids[staff], severity="warning")
