"""Writing a passage into a file, such that only what differs from the text that `read` gives is changed.

The language cannot say all that a file holds, so even that text, written back, would give another score. It is
therefore put in first and taken to stand for the file; the passage is then compared with it, like with like.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from scorewright.core.findings import Finding
from scorewright.core.plan.staff_texts import staff_numbers
from scorewright.core.ranges import name_bars
from scorewright.core.rules.boundaries import StaffBarPlace
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.score.model import Score
from scorewright.editor.edits.passages.checking import Checked, check_passage, compile_passage
from scorewright.editor.edits.passages.joining import chords_by_place, find_joins, update_joins
from scorewright.editor.edits.passages.placing import PlacedPassage, place_passage
from scorewright.editor.edits.passages.reading import read_places, read_with_whole_chords
from scorewright.editor.edits.passages.writing import put_passage
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.structure.instrument_changes import change_instrument
from scorewright.editor.mscx.writing.split_chords import Halves, find_halves, join_halves, split_chords

# One of each group means nothing without the others.
_FRAME_FIELDS = (("repeat", "times"), ("volta",), ("barline",), ("sign",), ("jump",))


@dataclass
class Applied:
    changed: list[int]
    warnings: list[Finding]
    # What the language cannot hold, and that went with a note which was removed or changed.
    dropped: list[str]


def apply_passage(file: ScoreFile, passage: dict[str, Any], at: int | None, name: str) -> Applied:
    """On an error, `file` may be half changed and must not be saved."""
    placed = place_passage(passage, at, file, name)
    document = ScoreDocument(file, placed.bars)
    with_new_sound, warnings = _change_instruments(placed, document)
    if with_new_sound:
        document = ScoreDocument(file, placed.bars)
    places = _places(placed, document.score)
    show = cache(partial(_show, document, placed.bars))
    shown = show(frozenset(places))
    placed = _without_same_fields(placed, shown)
    same = {place for place, text in places.items() if text == _text_at(shown, place, document.score)}
    if not _is_in_same_keys(placed, shown):
        same = set()
    # A slur or a tie may join a bar that is the same to one that is not, but never to another part.
    for part in document.score.parts:
        if (own := {place for place in places if place[1] in part.staves}) <= same:
            placed = _without(placed, own, document.score)
    echo, unsayable = _echo(document, placed, show)
    checked = check_passage(_without(placed, unsayable & same, document.score), document, name)
    changed, own_warnings = _write(document, echo, checked, placed.bars)
    return Applied(sorted({*with_new_sound, *changed}), [*warnings, *own_warnings], document.dropped)


def _change_instruments(placed: PlacedPassage, document: ScoreDocument) -> tuple[set[int], list[Finding]]:
    """Change instruments first, since they decide the pitches. Returns the bars that changed, and warnings."""
    changed: set[int] = set()
    warnings: list[Finding] = []
    if "!instrument" not in str(placed.entries):
        return changed, warnings
    checked, _ = compile_passage(placed, document, document.name)
    for part in (part for part in document.score.parts if not part.instrument.kit):
        saved, bars = instrument_changes(document.score, part), set[int]()
        for number, instrument in instrument_changes(checked.excerpt, part).items():
            if instrument != saved.get(bar := checked.first + number - 2):
                bars |= change_instrument(document.file, part, bar, instrument)
        if others := {bar for bar in bars if (bar, part.first_staff) not in _places(placed, document.score)}:
            message = f"the notes of {name_bars(others)} are written as before, and now sound at another pitch"
            warnings.append(Finding(message, min(others), part.staff_ids[0], severity="warning"))
        changed |= bars
    return changed, warnings


def _write(document: ScoreDocument, echo: Checked, checked: Checked, bars: range) -> tuple[list[int], list[Finding]]:
    """Returns the bars that changed, and the warnings that the file did not already give."""
    score, halves, chords = document.score, find_halves(document.reading), chords_by_place(document.reading)
    known, halves = _put(score, echo, halves)
    document.take_as_saved()
    joins = find_joins(score, halves, bars, document.reading, chords)
    warnings, halves = _put(score, checked, halves)
    if changed := document.commit():
        reading = document.reading
        update_joins(document, joins, find_joins(score, halves, bars, reading, chords_by_place(reading)))
    return changed, [warning for warning in warnings if warning not in known]


def _put(score: Score, checked: Checked, halves: Halves) -> tuple[list[Finding], Halves]:
    """Join the split chords, put the passage in, and split them again."""
    join_halves(score, halves)
    warnings = put_passage(score, checked)
    return warnings, {half: chord for part in score.parts for half, chord in split_chords(score, part).items()}


def _places(placed: PlacedPassage, score: Score) -> dict[StaffBarPlace, Any]:
    """The text of each staff's bar that the passage writes."""
    numbers = staff_numbers(score.parts)
    return {
        (number, numbers[key]): text
        for number, entry in placed.entries.items()
        for key, text in entry.items()
        if key in numbers and text is not None
    }


def _show(document: ScoreDocument, bars: range, places: frozenset[StaffBarPlace]) -> dict[str, Any]:
    return read_places(read_with_whole_chords(document.file, bars).score, bars, set(places))


def _entry(shown: dict[str, Any], number: int) -> dict[str, Any]:
    entry: dict[str, Any] = shown["bars"][number - shown["bars"][0]["bar"]]
    return entry


def _text_at(shown: dict[str, Any], place: StaffBarPlace, score: Score) -> Any:
    return _entry(shown, place[0])[score.staff_ids[place[1]]]


def _is_in_same_keys(placed: PlacedPassage, shown: dict[str, Any]) -> bool:
    if any("key" in entry for entry in placed.entries.values()):
        return False
    stated = placed.in_force.get("key") if isinstance(placed.in_force, dict) else None
    own = shown["in_force"]["key"]
    return stated is None or all(
        (stated.get(staff_id) if isinstance(stated, dict) else stated)
        == (own[staff_id] if isinstance(own, dict) else own)
        for staff_id in shown["in_force"]["clefs"]
    )


def _without_same_fields(placed: PlacedPassage, shown: dict[str, Any]) -> PlacedPassage:
    entries = {}
    for number, entry in placed.entries.items():
        own = _entry(shown, number)
        same = [key for keys in _FRAME_FIELDS if all(entry.get(k) == own.get(k) for k in keys) for key in keys]
        entries[number] = {key: value for key, value in entry.items() if key not in same}
    return replace(placed, entries=entries)


def _without(placed: PlacedPassage, places: set[StaffBarPlace], score: Score) -> PlacedPassage:
    numbers = staff_numbers(score.parts)
    entries = {
        number: {key: value for key, value in entry.items() if (number, numbers.get(key)) not in places}
        for number, entry in placed.entries.items()
    }
    return replace(placed, entries=entries)


def _echo(
    document: ScoreDocument, placed: PlacedPassage, show: Callable[[frozenset[StaffBarPlace]], dict[str, Any]]
) -> tuple[Checked, set[StaffBarPlace]]:
    """What `read` gives for the same staves and bars, compiled; and the places where that is no valid text."""
    score, wanted = document.score, set(_places(placed, document.score))
    ids, unsayable = score.staff_ids, set[StaffBarPlace]()
    while True:
        shown = show(frozenset(wanted - unsayable))
        entries = {bar["bar"]: {key: bar[key] for key in ("bar", *ids) if key in bar} for bar in shown["bars"]}
        echo, errors = compile_passage(PlacedPassage(entries, None), document, document.name)
        if not errors:
            return echo, unsayable
        faulty = {(error.bar or 0, ids.index(error.staff_id)) for error in errors if error.staff_id} & wanted
        if unsayable == wanted:
            return echo, unsayable
        unsayable = wanted if faulty <= unsayable else unsayable | faulty
