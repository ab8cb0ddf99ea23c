"""From a passage as it is typed to one entry a bar, numbered as in the score."""

from dataclasses import dataclass
from typing import Any

from scorewright.core.errors import InputError, PlanError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.patching import spread_entry
from scorewright.core.plan.renumbering import renumbered
from scorewright.core.plan.schema_errors import suggest
from scorewright.editor.edits.passages.reading import FORMAT, VERSION
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import bar_count, read_mscx

_FIELDS = ("format", "version", "in_force", "not_read", "crossing", "bars")


@dataclass
class PlacedPassage:
    entries: dict[int, dict[str, Any]]
    # The signs that it was read in, if it says.
    in_force: Any

    @property
    def bars(self) -> range:
        return range(min(self.entries), max(self.entries) + 1)


def place_passage(passage: dict[str, Any], at: int | None, file: ScoreFile, name: str) -> PlacedPassage:
    passage, count = _unwrapped(passage, name), bar_count(file)
    entries = _numbered(passage["bars"], at, count, name)
    shift = 0 if at is None else at - min(entries)
    placed = PlacedPassage(renumbered(entries, lambda n: n + shift if n in entries else n), passage.get("in_force"))
    if placed.bars[0] < 1 or placed.bars[-1] > count:
        wanted = f"{placed.bars[0]}-{placed.bars[-1]}"
        raise PlanError(f"{name}: has bars 1-{count}, and the passage needs {wanted}; add bars with `edit`")
    _spread_same_as(placed.entries, file)
    return placed


def first_bar(passage: dict[str, Any], name: str) -> object:
    return _unwrapped(passage, name)["bars"][0].get("bar")


def _unwrapped(passage: dict[str, Any], name: str) -> dict[str, Any]:
    """The checked passage, which may have been given as what `read --json` prints or as a single bar."""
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
    """The entries by bar number. A bar with no number follows the one before."""
    entries: dict[int, dict[str, Any]] = {}
    problems: list[Finding] = []
    for entry in bars:
        following = {"bar": max(entries) + 1} if entries else {"bar": at} if at else {}
        for number, own in spread_entry(following | entry, count, problems):
            if number in entries:
                problems.append(Finding("has two entries; join them into one", number))
            entries[number] = own
    if problems:
        raise PlanError(f"{name}: the passage's bars are misnumbered, so nothing was changed", describe(problems))
    return entries


def _spread_same_as(entries: dict[int, dict[str, Any]], file: ScoreFile) -> None:
    copying = [entry for entry in entries.values() if type(entry.get("same_as")) is int]
    staff_ids = read_mscx(file, range(1, 2)).score.staff_ids if copying else []
    for entry in copying:
        source = entry.pop("same_as")
        entry.update({staff_id: entry.get(staff_id, f"={source}") for staff_id in staff_ids})
