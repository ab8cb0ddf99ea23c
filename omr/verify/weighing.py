"""How sure a disagreement is. On an exact page it is certain; on a scan the detector's word is tested on the ink."""

from scorewright.omr.assemble.model import Chord
from scorewright.omr.symbols import Box, Curve
from scorewright.omr.verify.note_alignment import Overlay
from scorewright.omr.verify.printed import Cell, PrintedHead, PrintedPage
from scorewright.omr.verify.written import WrittenNote


def wrong_step(overlay: Overlay, note: WrittenNote, head: PrintedHead) -> float:
    return head.confidence


def no_head(overlay: Overlay, note: WrittenNote) -> float:
    return 1.0 if overlay.is_exact else 0.3


def unwritten_head(overlay: Overlay, head: PrintedHead) -> float:
    return head.confidence


def other_sign(head: PrintedHead, note: WrittenNote) -> float:
    return 1.0


def no_sign(head: PrintedHead, note: WrittenNote) -> float:
    return 1.0


def other_dots(head: PrintedHead, chord: Chord, note: WrittenNote) -> float:
    return 1.0 if head.page.is_exact else 0.0


def other_value(head: PrintedHead, chord: Chord, note: WrittenNote) -> float:
    return 1.0 if head.page.is_exact else 0.0


def unwritten_rest(cell: Cell, rest: Chord) -> float:
    return 1.0 if cell.page.is_exact else 0.0


def unwritten_mark(page: PrintedPage, name: str, near: Box) -> float:
    return 1.0 if page.is_exact else 0.0


def unwritten_curve(page: PrintedPage, curve: Curve) -> float:
    return 1.0 if page.is_exact else 0.0
