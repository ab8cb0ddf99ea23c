"""From a passage as it is typed to one entry a bar, numbered as in the score, with its copies from there read in."""

import re
from dataclasses import dataclass
from typing import Any

from scorewright.core.errors import InputError, PlanError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.passages import REFERENCE, staff_numbers
from scorewright.core.plan.patching import spread_entry
from scorewright.core.plan.problems import suggest
from scorewright.core.plan.renumbering import renumbered
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.staff_bars import strip_copy
from scorewright.core.score.model import Score
from scorewright.editor.mscx.read import bar_count, read_mscx
from scorewright.editor.mscx.walk import Element
from scorewright.editor.passages.reading import FORMAT, VERSION, read_passage

_KEY = re.compile(r"(?<!\S)!key(?::\S+|'.*?')")
_FIELDS = ("format", "version", "in_force", "not_read", "crossing", "bars")


@dataclass
class PlacedPassage:
    entries: dict[int, dict[str, Any]]
    # The signs that it was read in, if it says.
    in_force: Any

    @property
    def bars(self) -> range:
        return range(min(self.entries), max(self.entries) + 1)


def place_passage(passage: dict[str, Any], at: int | None, root: Element, name: str) -> PlacedPassage:
    passage, count = _unwrapped(passage, name), bar_count(root, name)
    entries = _numbered(passage["bars"], at, count, name)
    shift = 0 if at is None else at - min(entries)
    placed = PlacedPassage(renumbered(entries, lambda n: n + shift * (n in entries)), passage.get("in_force"))
    if placed.bars[0] < 1 or placed.bars[-1] > count:
        wanted = f"{placed.bars[0]}-{placed.bars[-1]}"
        raise PlanError(f"{name}: has bars 1-{count}, and the passage needs {wanted}; add bars with `edit`")
    _read_copies(placed.entries, root, count, name)
    return placed


def first_bar(passage: dict[str, Any], name: str) -> object:
    return _unwrapped(passage, name)["bars"][0].get("bar")


def _unwrapped(passage: dict[str, Any], name: str) -> dict[str, Any]:
    """What `read --json` prints and a single bar are passages too."""
    passage = passage["passage"] if isinstance(passage.get("passage"), dict) else passage
    passage = {"bars": [passage]} if "bar" in passage else passage
    if passage.get("format", FORMAT) != FORMAT or passage.get("version", VERSION) != VERSION:
        raise InputError(f"{name}: was given no passage of format {VERSION}; use what `read` prints, or upgrade")
    for key in passage:
        if key not in _FIELDS:
            raise PlanError(f"{name}: a passage has no field {key!r}; {suggest(key, _FIELDS)}")
    bars = passage.get("bars")
    if not isinstance(bars, list) or not bars or not all(isinstance(entry, dict) for entry in bars):
        raise PlanError(f'{name}: a passage needs "bars", as in {{"bars": [{{"bar": 1, "flute": "C5/1"}}]}}')
    return passage


def _numbered(bars: list[dict[str, Any]], at: int | None, count: int, name: str) -> dict[int, dict[str, Any]]:
    """A bar with no number follows the one before."""
    entries: dict[int, dict[str, Any]] = {}
    problems: list[Finding] = []
    for entry in bars:
        following = {"bar": max(entries) + 1} if entries else {"bar": at} if at else {}
        for number, own in spread_entry(following | entry, count, problems):
            problems += [Finding("has two entries; join them into one", number)] * (number in entries)
            entries[number] = own
    if problems:
        raise PlanError(f"{name}: the passage's bars are misnumbered, so nothing was changed", describe(problems))
    return entries


def _read_copies(entries: dict[int, dict[str, Any]], root: Element, count: int, name: str) -> None:
    """Replace each reference to what the passage does not have with the score's text."""
    wanted: dict[bool, list[tuple[dict[str, Any], str, int, str]]] = {False: [], True: []}
    copies_bars = any("same_as" in entry for entry in entries.values())
    staff_ids = read_mscx(root, name, range(1, 2)).score.staff_ids if copies_bars else []
    for number, entry in entries.items():
        if type(source := entry.get("same_as")) is int:
            entry.update({staff_id: entry.get(staff_id, f"={source}") for staff_id in staff_ids} | {"same_as": None})
        for staff_id, value in entry.items():
            first = value[0] if isinstance(value, list) and value else value
            if (
                staff_id not in PlanBar.model_fields
                and isinstance(first, str)
                and (found := REFERENCE.fullmatch(first.strip()))
            ):
                bar, staff = int(found["bar"] or number), found["staff"] or staff_id
                if not 1 <= bar <= count:
                    raise PlanError(f"{name}: bar {number} copies bar {bar}, and the score has 1-{count}")
                if staff not in entries.get(bar, ()):
                    wanted[bool(found["notes"])].append((entry, staff_id, bar, staff))
    for notes_only, copies in wanted.items():
        if copies:
            bars = range(min(copy[2] for copy in copies), max(copy[2] for copy in copies) + 1)
            _fill(copies, read_mscx(root, name, bars).score, bars, notes_only, name)


def _fill(
    copies: list[tuple[dict[str, Any], str, int, str]], score: Score, bars: range, notes_only: bool, name: str
) -> None:
    ids, numbers = score.staff_ids, staff_numbers(score.parts)
    for *_, staff in copies:
        if staff not in numbers:
            raise PlanError(f"{name}: there is no staff {staff!r} to copy; {suggest(staff, ids)}")
    for number in bars:
        for staff_bar in score.bars[number - 1].staves:
            staff_bar.repeats_bar = False
            signs = [direction for direction in staff_bar.directions if direction.mark.name == "key"]
            strip_copy(staff_bar.directions, (event for events in staff_bar.voices for event in events), notes_only)
            # They decide which accidentals are printed, and leave the text afterwards.
            staff_bar.directions[:0] = signs
    texts = read_passage(score, bars, sorted({numbers[staff] for *_, staff in copies}))["bars"]
    for entry, staff_id, bar, staff in copies:
        voices, own = texts[bar - bars[0]][ids[numbers[staff]]], entry[staff_id]
        copied = [_KEY.sub("", text) for text in ([voices] if isinstance(voices, str) else voices)]
        entry[staff_id] = copied + (own[1:] if isinstance(own, list) else [])
