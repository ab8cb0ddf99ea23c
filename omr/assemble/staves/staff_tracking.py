"""Tracks each staff of the full score through systems that leave some staves out."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from scorewright.core.instruments.matching import match_name
from scorewright.omr.assemble.common.model import Cost, Row, System, WorkingPage
from scorewright.omr.assemble.common.phrases import phrases_of

# What it costs to say that a row is a staff which no other system has shown.
NEW_STAFF = 7.0
MAX_LABEL_LENGTH = 120


@dataclass(eq=False)
class ScoreStaff:
    """One staff of the full score."""

    rows: list[Row] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(row.label for row in self.rows if row.label))


def read_labels(page: WorkingPage) -> None:
    """Read instrument names, which stand left of their staff or centred on the staves that share them."""
    for system in page.systems:
        box = system.box
        level = (s.box for s in page.systems if s.box.top < box.bottom and s.box.bottom > box.top)
        wall = max((other.right for other in level if other.right < box.left), default=0)
        beside = (word for word in page.words if box.top - 1.5 < word.box.y < box.bottom + 2)
        words = [word for word in beside if wall < word.box.right < box.left + 0.2]
        for phrase in phrases_of(words):
            y = phrase.box.y
            row = min(system.rows, key=lambda row: row.distance(y))
            if phrase.text.isdecimal() and y < box.top:
                continue
            owners = [row]
            if row.distance(y) > 1.2:
                shared = [rows for _, rows in system.groups if abs((rows[0].box.top + rows[-1].box.bottom) / 2 - y) < 3]
                pair = sorted(system.rows, key=lambda row: row.distance(y))[:2]
                owners = (
                    min(shared, key=len) if shared else pair if pair[-1].distance(y) < row.distance(y) + 2 else owners
                )
            elif len(mates := system.braced_rows(row)) == 3 and row is mates[1]:
                owners = mates
            for owner in owners:
                is_number = re.fullmatch(r"[\dIV., ]+", owner.label)
                pieces = (phrase.text, owner.label) if is_number else (owner.label, phrase.text)
                owner.label = " ".join(pieces).strip()[:MAX_LABEL_LENGTH]
            page.use(phrase.words)


def read_names_above(system: System, is_first: bool) -> None:
    """Read instrument names above staves: at the top of a part's page, or at an entry in a crowded score."""
    page = system.page
    if page.is_exact and (not is_first or any(row.label for row in system.rows)):
        return
    for phrase in sorted(phrases_of(page.words), key=lambda phrase: phrase.box.left):
        box, row = phrase.box, page.rows_around(phrase.box.x, phrase.box.y)[1]
        if row is None or row.system is not system or row.label or phrase.main.italic or len(phrase.text) < 3:
            continue
        is_heading = is_first and len(system.rows) == 1 and box.left < row.box.left + 10
        if (is_heading or (len(system.rows) > 3 and row.distance(box.y) < 4.5)) and match_name(phrase.text):
            row.label = phrase.text[:MAX_LABEL_LENGTH]
            page.use(phrase.words)


def track_staves(systems: list[System]) -> list[ScoreStaff]:
    """Set each row's `staff`, and return the staves of the full score."""
    fullest = max(systems, key=lambda system: len(system.rows))
    at = systems.index(fullest)
    staves = [ScoreStaff([row]) for row in fullest.rows]
    for system in reversed(systems[:at]):
        staves = _align(staves, system, backwards=True)
    for system in systems[at + 1 :]:
        staves = _align(staves, system, backwards=False)
    for number, staff in enumerate(staves):
        for row in staff.rows:
            row.staff = number
    return staves


def _align(staves: list[ScoreStaff], system: System, backwards: bool) -> list[ScoreStaff]:
    rows = system.rows
    # By (rows placed, staves passed): the cost, and for each row its staff or the place of a new one.
    best: dict[tuple[int, int], tuple[Cost, tuple[tuple[int, bool], ...]]] = {(0, 0): (0, ())}
    for placed in range(len(rows) + 1):
        for passed in range(len(staves) + 1):
            cost, path = best[placed, passed]
            steps = [((placed, passed + 1), cost, path)] if passed < len(staves) else []
            if placed < len(rows):
                steps.append(((placed + 1, passed), cost + NEW_STAFF, (*path, (passed, True))))
                if passed < len(staves):
                    miss = _mismatch(staves[passed], rows[placed], backwards) + passed / 1000
                    steps.append(((placed + 1, passed + 1), cost + miss, (*path, (passed, False))))
            for key, total, way in steps:
                if key not in best or total < best[key][0]:
                    best[key] = total, way
    grown = list(staves)
    for row, (place, is_new) in reversed(list(zip(rows, best[len(rows), len(staves)][1], strict=True))):
        if is_new:
            grown.insert(place, ScoreStaff([row]))
        else:
            staves[place].rows.insert(0 if backwards else len(staves[place].rows), row)
    return grown


def _mismatch(staff: ScoreStaff, row: Row, backwards: bool) -> Cost:
    near = staff.rows[0] if backwards else staff.rows[-1]
    earlier, later = (row, near) if backwards else (near, row)
    cost = 5.0 * (near.lines != row.lines) + 1.5 * (abs(near.space - row.space) > 0.08)
    if earlier.clefs and later.clefs and earlier.clefs[-1][1] != later.clefs[0][1]:
        cost += 1.5 if any(clef == later.clefs[0][1] for each in staff.rows for _, clef in each.clefs) else 2.5
    cost += 1.0 * ((earlier.keys[-1][1] if earlier.keys else 0) != (later.keys[0][1] if later.keys else 0))
    cost += 1.5 * (_place_in_brace(near) != _place_in_brace(row))
    cost += 0.5 * (_is_bracketed(near) != _is_bracketed(row))
    cost += 1.0 * (row.has_lyrics and not any(each.has_lyrics for each in staff.rows))
    if row.label and staff.labels:
        cost += min(_label_cost(row.label, label) for label in staff.labels)
    return cost


def _place_in_brace(row: Row) -> int | None:
    mates = row.system.braced_rows(row)
    return mates.index(row) if len(mates) > 1 else None


def _is_bracketed(row: Row) -> bool:
    return any(symbol == "bracket" and row in rows for symbol, rows in row.system.groups)


def _label_cost(label: str, other: str) -> Cost:
    if label == other:
        return -1
    numbers = [_numbers(text) for text in (label, other)]
    cost = 2.0 * (all(numbers) and numbers[0] != numbers[1])
    matches = [match_name(text) for text in (label, other)]
    if matches[0] and matches[1] and set(matches[0].entries) & set(matches[1].entries):
        return cost - 0.5
    short, long = sorted((re.sub(r"[\W\d]", "", text.lower()) for text in (label, other)), key=len)
    shared = sum(block.size for block in SequenceMatcher(None, short, long).get_matching_blocks())
    if short[:1] == long[:1] and shared == len(short):
        return cost + 0.3
    return cost + (NEW_STAFF + 1 if all(matches) else 3)


def _numbers(label: str) -> list[int]:
    romans = {"I": 1, "II": 2, "III": 3, "IV": 4}
    return [romans.get(word) or int(word) for word in re.findall(r"\b(?:\d{1,2}|IV|I{1,3})\b", label)]
