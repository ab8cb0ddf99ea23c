"""Doubts the scanned bars that are likely enough to be wrong, and says what is uncertain in each."""

from collections.abc import Sequence
from typing import NamedTuple

from scorewright.omr.assemble.common.model import Remark, WorkingPage
from scorewright.omr.assemble.doubts.chances import chances_of, find_suspects, hazard_of, is_evidence
from scorewright.omr.assemble.doubts.readings import head_words
from scorewright.omr.assemble.doubts.suspects import Suspect
from scorewright.omr.model.plain_words import name_of

# A wrong bar with no doubt is taken to cost a musician as much as three needless looks.
DOUBTED = 1 / 4
# Shares of the likeliest suspect's hazard: a second cause is named above one, and readings are sought above the other.
SECOND_CAUSE, FOLLOWED_UP = 0.4, 0.05
_MESSAGES = {
    "head": "the notehead read as {head} is unclear",
    "unread head": "a notehead may have been missed",
    "clef": "the clef is unclear",
    "accidental": "the accidental of {head} is unclear",
    "no accidental": "{head} may lack an accidental",
    "unread accidental": "{head} may have {glyph}",
    "key": "the key signature is unclear",
    "value": "the length of {head} is unclear",
    "rhythm": "the rhythm is unclear",
}


class DoubtedBar(NamedTuple):
    chance: float
    # The likeliest first.
    suspects: list[Suspect]
    remark: Remark


def doubt_scanned_bars(pages: Sequence[WorkingPage]) -> list[DoubtedBar]:
    """Replace the remarks that were weighed by one doubt for each staff's bar. Elsewhere, what is left out is noted."""
    suspects = find_suspects(pages)
    chances = {cell: chance for cell, chance in chances_of(suspects).items() if chance >= DOUBTED}
    doubted = [_doubt(chance, suspects[cell]) for cell, chance in chances.items()]
    said = {(each.remark.row, part) for each in doubted for part in each.remark.message.split("; ")}
    for page in (page for page in pages if not page.is_exact):
        page.remarks = [
            remark._replace(severity="note") if is_evidence(remark) else remark
            for remark in page.remarks
            if (remark.row, remark.message) not in said
        ]
    for each in doubted:
        each.suspects[0].row.system.page.remarks.append(each.remark)
    return doubted


def _doubt(chance: float, suspects: list[Suspect]) -> DoubtedBar:
    ranked = sorted(suspects, key=hazard_of, reverse=True)
    first = ranked[0]
    second = next((each for each in ranked if each.kind != first.kind), first)
    causes = [first, second] if hazard_of(second) > SECOND_CAUSE * hazard_of(first) else [first]
    message = "; ".join(dict.fromkeys([*map(_message, causes), *(each.remark for each in ranked if each.remark)]))
    # A head beside a barline must not take its doubt into the next bar.
    within = first.row.box_in(first.bar)
    left, right = (min(max(x, within.left), within.right) for x in (first.box.left, first.box.right))
    box = first.box._replace(left=left, right=right)
    likely = [each for each in ranked if hazard_of(each) > FOLLOWED_UP * hazard_of(first)]
    return DoubtedBar(chance, likely, Remark(box, message, first.row, "unclear", "warning"))


def _message(suspect: Suspect) -> str:
    head = suspect.head or (suspect.chord.heads[0] if suspect.chord else None)
    names = {"head": head_words(head) if head else "", "glyph": name_of(suspect.glyph.name) if suspect.glyph else ""}
    return suspect.remark or _MESSAGES[suspect.kind].format(**names)
