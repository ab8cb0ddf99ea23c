"""One disagreement between the plan and the page, with how sure it is."""

from dataclasses import dataclass, field
from typing import Literal

from scorewright.core.score.model import Note
from scorewright.omr.verify.evidence.printed import Spot
from scorewright.omr.verify.evidence.written import WrittenNote

# The kinds of dispute, the most serious first.
Kind = Literal["bars", "staves", "clef", "key", "notes", "metre", "timing", "plan", "range", "tie", "doubt", "marks"]

# A dispute this sure is reported. One that is less sure, but above UNCLEAR, leaves its staff-bar unchecked.
REPORTED = 0.5
UNCLEAR = 0.2


@dataclass
class Dispute:
    bar: int
    # From 0.
    staff: int
    kind: Kind
    # What differs, in a word: "step", "accidental", "dot"...
    cause: str
    text: str
    certainty: float = 1.0
    # Where in the bar, such as "voice 2, note 3".
    label: str = ""
    # What the review pictures circle: on the page, and in the plan's engraving.
    spots: list[Spot] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    # The further bars that it casts doubt on.
    later_bars: list[int] = field(default_factory=list)
    # It concerns every staff of its bars.
    is_whole_bar: bool = False
    # A mark that was detected in a scan, where a blot or a ledger line may pass for one.
    is_apparent: bool = False
    # `text` and `label` in a musician's words.
    account: str = ""

    @property
    def wording(self) -> str:
        """`text` as it is shown, hedged where the mark is uncertain. A finding's id rests on the unhedged `text`."""
        return self._hedged(self.text)

    @property
    def plain(self) -> str:
        """The message for a musician: no plan code or ids, and bars as MuseScore numbers them."""
        return self._hedged(self.account or self.text)

    def _hedged(self, text: str) -> str:
        if not self.is_apparent:
            return text
        return text.replace("page has", "page seems to have").replace("page starts", "page seems to start")


def note_dispute(
    note: WrittenNote, spot: Spot, kind: Kind, cause: str, certainty: float, *, text: str, account: str
) -> Dispute:
    account = f"{note.place_words}: {account}"
    return Dispute(*note.place, kind, cause, text, certainty, note.label, [spot], [note.note], account=account)
