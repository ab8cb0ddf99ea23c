"""How certain it is that the pages have another clef or key. Every line that prints the sign adds evidence."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, prod
from typing import NamedTuple

from scorewright.core.notation.signs import Clef
from scorewright.omr.assemble.common.model import Row
from scorewright.omr.verify.disputes.weighing import OPEN, UPHELD, rescaled
from scorewright.omr.verify.evidence.printed import PrintedHead

# A row, and the x of a sign on it.
SignPlace = tuple[Row, float]

LEAST_CLEF = 0.4
# The weight of a clef that differs only in its line, which is detected less surely than its shape.
OTHER_LINE = 0.6
# Evidence for a key is in the assembler's costs, where one sign of one signature counts about 1.
HALF_SURE = 0.9
# The cost of supposing a change of key where the plan has none.
UNWRITTEN_CHANGE = 0.7
# A change within a line is printed on all its staves; on some alone, it is a few accidentals.
CHANGE_ON_ALL_STAVES, CHANGE_ON_SOME = 2.2, 0.3
SAME_CHANGE_SP = 4.0


def other_clef(written: Clef, witnesses: Mapping[SignPlace, PrintedHead]) -> float:
    """The certainty that the printed clefs, each given with a head under it, are not the plan's."""
    doubts = (
        1 - rescaled(row.clef_confidences.get(x, 1), LEAST_CLEF) * (OTHER_LINE if is_alike else UPHELD)
        for (row, x), head in witnesses.items()
        for is_alike in [head.clef and head.clef.sign == written.sign]
    )
    return 1 - prod(doubts) if witnesses else OPEN


class Signature(NamedTuple):
    """A printed key signature, known by the first head under it."""

    head: PrintedHead
    x: float
    # It agreed with the plan up to a key change, which the detector may have missed.
    is_superseded: bool

    def favours(self, fifths: int, written: int) -> float:
        """How much better the signature fits the key `fifths` than the plan's key."""
        head, row = self.head, self.head.row
        if head.page.is_exact:
            return inf if head.fifths == fifths else -inf
        if self.is_superseded or not row.clefs:
            return 0
        if row.key_costs and self.x <= row.keys[0][0]:
            return row.key_costs.get(written, inf) - row.key_costs[fifths]
        rows = row.system.rows
        is_everywhere = all(any(abs(x - self.x) < SAME_CHANGE_SP for x, _ in each.keys[1:]) for each in rows)
        is_sure = is_everywhere and (len(rows) > 1 or abs((head.fifths or 0) - written) > 1)
        return (CHANGE_ON_ALL_STAVES if is_sure else CHANGE_ON_SOME) * (
            (head.fifths == fifths) - (head.fifths == written)
        )


class OtherKey(NamedTuple):
    fifths: int
    # The indexes of the signatures that are in this key.
    indexes: range
    certainty: float


def other_keys(written: int, signatures: Sequence[Signature]) -> Iterator[OtherKey]:
    """The runs of signatures that are in another key, among all those of one staff under one key of the plan."""
    waiting = [range(len(signatures))]
    while waiting:
        within = waiting.pop()
        seen = {signatures[n].head.fifths or 0 for n in within} - {written}
        runs = [(*_best_run(written, fifths, signatures, within), fifths) for fifths in sorted(seen)]
        evidence, indexes, fifths = max(runs, key=lambda run: run[0], default=(0, within, written))
        if evidence > 0:
            yield OtherKey(fifths, indexes, 1 - 0.5 ** (evidence / HALF_SURE))
            waiting += [range(within.start, indexes.start), range(indexes.stop, within.stop)]


def _best_run(written: int, fifths: int, signatures: Sequence[Signature], within: range) -> tuple[float, range]:
    """The run of signatures that gives the most evidence for this key, with that evidence."""
    best, start, total = (0.0, within), within.start, -inf
    for n in within:
        if total <= (anew := -UNWRITTEN_CHANGE * (n > 0)):
            start, total = n, anew
        favour = signatures[n].favours(fifths, written)
        total = total + favour if favour > -inf else -inf
        if (evidence := total - UNWRITTEN_CHANGE * (n + 1 < len(signatures))) >= best[0]:
            best = evidence, range(start, n + 1)
    return best
