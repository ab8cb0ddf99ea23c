"""Carries each staff's clef from line to line, and on a scan picks the likeliest sequence of clefs."""

from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from scorewright.core.notation.signs import Clef
from scorewright.omr.assemble.common.model import Cost, Row, cost_to_deny

# The cost of a line that opens in another clef than the line before ended in.
UNANNOUNCED_CHANGE = 2.0
# The costs of adding or removing a detected clef's 8, and of moving it by a line.
OTHER_OCTAVE = 0.8
OTHER_LINE = 1.0
# The cost of a change within a line. These are rare, and small clefs are often false positives.
CHANGE_IN_LINE = 1.2
MAX_OPENING_INDENT = 6.0
_OLD_CLEFS = ("soprano", "mezzo", "baritone", "french", "C5")
_COST = attrgetter("cost")


class _Path(NamedTuple):
    cost: Cost
    clefs: tuple[tuple[Row, float, Clef], ...]


def settle_clefs(rows: list[Row]) -> None:
    seen = {clef for row in rows for _, clef in row.clefs}
    if seen and not all(row.system.page.is_exact for row in rows):
        paths = {
            clef: _Path(0.3 * bool(clef.octave) + 1.2 * (str(clef) in _OLD_CLEFS), ()) for clef in sorted(seen, key=str)
        }
        for row in rows:
            paths = _through(row, paths)
        for row in rows:
            row.clefs.clear()
        for row, x, clef in min(paths.values(), key=_COST).clefs:
            row.clefs.append((x, clef))
    for before, row in pairwise(rows):
        if not _opening(row) and (before.carried_clef or before.clefs or row.clefs):
            row.carried_clef = before.clef_at(before.box.right + 1)


def _opening(row: Row) -> list[tuple[float, Clef]]:
    first = min((chord.x for chord in row.chords), default=row.box.right)
    return [(x, clef) for x, clef in row.clefs[:1] if x < min(first, row.box.left + MAX_OPENING_INDENT)]


def _through(row: Row, paths: dict[Clef, _Path]) -> dict[Clef, _Path]:
    """Extend the paths to the row's end. Returns the cheapest for each clef then in force."""
    opening = _opening(row)
    x, printed = opening[0] if opening else (row.box.left + 2, None)
    best = min(paths.values(), key=_COST)
    later = {}
    for clef, path in paths.items():
        cost, clefs = min(path, best._replace(cost=best.cost + UNANNOUNCED_CHANGE), key=_COST)
        later[clef] = _Path(cost + (_misread(row, x, printed, clef) if printed else 0), (*clefs, (row, x, clef)))
    for x, printed in row.clefs[len(opening) :]:
        best = min(later.values(), key=_COST)
        denial = cost_to_deny(row.clef_confidences.get(x, 1))
        for clef, path in later.items():
            taken = _Path(best.cost + CHANGE_IN_LINE + _misread(row, x, printed, clef), (*best.clefs, (row, x, clef)))
            later[clef] = min(path._replace(cost=path.cost + denial), taken, key=_COST)
    return later


def _misread(row: Row, x: float, printed: Clef, clef: Clef) -> Cost:
    if clef.sign != printed.sign:
        return 1 + 1.5 * cost_to_deny(row.clef_confidences.get(x, 1))
    return OTHER_OCTAVE * (clef.octave != printed.octave) + OTHER_LINE * abs(clef.line - printed.line)
