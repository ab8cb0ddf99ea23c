"""The names that are printed beside and above the staves."""

import re
from collections import Counter

from scorewright.core.instruments.matching import is_only_a_name, match_name
from scorewright.core.notation.marks import Mark
from scorewright.omr.assemble.common.model import Row, System, WorkingPage
from scorewright.omr.assemble.common.numbers import is_framed
from scorewright.omr.assemble.common.phrases import Phrase, phrases_of
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.symbols import Box, union

MAX_LABEL_LENGTH = 120
# In ems, from one line of a stacked name to the next.
MAX_LINE_PITCH = 1.6
# A name that lies further from a staff than this stands between staves, which share it.
MAX_OWN_DISTANCE = 1.2
MAX_DISTANCE_ABOVE = 4.5
_SECTION = re.compile(
    r"(\d\w{0,2}\W* )?(intro(duction|duzione|dução|ducción)?|outro|verse?|vs|pre\W?chorus|refr(ain|ão)?|bridge|coda"
    r"|tag|ending|interlud\w+|vamp|head|turnaround|break|riff|fill|trio|theme|th?ema|thème|var(iation|iazione)?"
    r"|ex(ample|ercise)?|strophe|strofa|estrofa|couplet|ritornell?o?|rit|estribillo|pont|ponte|puente|antiphon"
    r"|response|kehrvers|(vor|zwischen|nach)spiel|schluss)(\W*\d+|\W+[A-Z]|\W+[IVX]+)?\W*",
    re.IGNORECASE,
)
# These name a part in a score, and a section on one player's page.
_SECTION_OR_PART = re.compile(r"(chorus|coro|solos?)\W*\d*\W*", re.IGNORECASE)


def read_labels(page: WorkingPage) -> None:
    """Read the words left of each system. A name stands beside its staff, or centred on the staves that share it."""
    for system in page.systems:
        for lines in _stacks(_in_margin(system)):
            text, box = " ".join(line.text for line in lines)[:MAX_LABEL_LENGTH], union(line.box for line in lines)
            owners = _owners(system, box)
            if _SECTION.fullmatch(text) or (_SECTION_OR_PART.fullmatch(text) and _has_one_player(system)):
                system.place(owners[0], system.box.left, Mark("tech", text))
            else:
                for owner in owners:
                    is_number = re.fullmatch(r"[\dIV., ]+", owner.label)
                    pieces = (text, owner.label) if is_number else (owner.label, text)
                    owner.label = " ".join(pieces).strip()[:MAX_LABEL_LENGTH]
            page.use(word for line in lines for word in line.words)


def _in_margin(system: System) -> list[Phrase]:
    """The phrases left of the system, but for bar numbers and rehearsal marks."""
    page, box = system.page, system.box
    level = (s.box for s in page.systems if s.box.top < box.bottom and s.box.bottom > box.top)
    wall = max((other.right for other in level if other.right < box.left), default=0)
    beside = (word for word in page.words if box.top - 1.5 < word.box.y < box.bottom + 2)
    phrases = phrases_of([word for word in beside if wall < word.box.right < box.left + 0.2])
    return [p for p in phrases if not (p.box.y < box.top and (p.text.isdecimal() or is_framed(page, p.box)))]


def _stacks(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Join the lines of each name, such as "Elec." over "Bass"."""

    def goes_on(stack: list[Phrase], phrase: Phrase) -> bool:
        last = stack[-1]
        overlaps = phrase.box.left < last.box.right and last.box.left < phrase.box.right
        return overlaps and phrase.main.baseline - last.main.baseline < MAX_LINE_PITCH * last.main.size

    return split_runs(phrases, goes_on)


def _owners(system: System, box: Box) -> list[Row]:
    y = box.y
    pair = sorted(system.rows, key=lambda row: row.distance(y))[:2]
    nearest = pair[0]
    if nearest.distance(y) <= MAX_OWN_DISTANCE:
        mates = system.braced_rows(nearest)
        return mates if len(mates) == 3 and nearest is mates[1] else [nearest]
    if shared := [rows for _, rows in system.groups if abs((rows[0].box.top + rows[-1].box.bottom) / 2 - y) < 3]:
        return min(shared, key=len)
    is_between = pair[-1].distance(y) < nearest.distance(y) + 2
    return sorted(pair, key=system.rows.index) if is_between else [nearest]


def _has_one_player(system: System) -> bool:
    rows = [row for row in system.rows if not row.is_tablature] or system.rows
    return len(system.braced_rows(rows[0])) >= len(rows)


def keep_remarks_as_text(systems: list[System]) -> None:
    """One player is named once, so other words in the margin of later lines are directions."""
    if not all(system.page.is_exact and _has_one_player(system) for system in systems):
        return
    counts = Counter(label for system in systems for label in {row.label for row in system.rows})
    for system in systems[1:]:
        for label in dict.fromkeys(row.label for row in system.rows):
            # A short name stands on every line.
            is_short_name = counts[label] >= len(systems) - 1 and any(row.label for row in systems[0].rows)
            if re.search(r"[^\W\d_]{3}", label) and not is_short_name and not match_name(label):
                system.place(system.rows[0], system.box.left, Mark("tech", label))
                for row in (row for row in system.rows if row.label == label):
                    row.label = ""


def read_names_above(system: System, is_first: bool) -> None:
    """Read instrument names above staves: at the start of a part, or at an entry in a crowded score."""
    page = system.page
    if page.is_exact and (not is_first or any(row.label for row in system.rows)):
        return
    for phrase in sorted(phrases_of(page.words), key=lambda phrase: phrase.box.left):
        box, row = phrase.box, page.rows_around(phrase.box.x, phrase.box.y)[1]
        if row is None or row.system is not system or row.label or phrase.main.italic:
            continue
        is_heading = is_first and len(system.rows) == 1 and box.left < row.box.left + 10
        is_entry = len(system.rows) > 3 and row.distance(box.y) < MAX_DISTANCE_ABOVE
        if (is_heading or is_entry) and is_only_a_name(phrase.text) and not _SECTION_OR_PART.fullmatch(phrase.text):
            row.label = phrase.text[:MAX_LABEL_LENGTH]
            page.use(phrase.words)
