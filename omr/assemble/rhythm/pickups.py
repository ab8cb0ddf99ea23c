"""A pickup of three beamed notes with no number, which no metre shows to be a triplet or not."""

from scorewright.core.score.model import Tuplet
from scorewright.omr.assemble.common.model import PrintedBar, is_compound


def settle_opening_triplet(bars: list[PrintedBar]) -> None:
    """It is a triplet if it then completes the closing bar, or if the next bar goes on in such triplets."""
    pickup, full = bars[0], bars[0].metre.length
    notes = [chord for chord in pickup.chords if not chord.grace and not chord.rests_whole_bar]
    is_three = all(len(chord.beam) == 3 and 3 * chord.length == pickup.length for chord in notes)
    if not notes or not is_three or pickup.length >= full or is_compound(pickup.metre) or notes[0].tuplets:
        return
    closing = next((bar for bar in bars if bar.repeat_end), bars[-1])
    missing, shorter = closing.metre.length - closing.length, pickup.length * 2 // 3
    alike = [bar for bar in bars if any(c.tuplets and c.beam and 3 * c.length == shorter for c in bar.chords)]
    if missing == pickup.length or not (alike or missing == shorter):
        return
    if missing == shorter or alike[0] is bars[1]:
        pickup.length, triplets = shorter, {chord.beam[0]: Tuplet(3, 2, "h") for chord in notes}
        for chord in notes:
            chord.onset, chord.length = chord.onset * 2 // 3, shorter // 3
            chord.tuplets = (triplets[chord.beam[0]],)
    else:
        message = "the three notes of the pickup have no number, and may be a triplet"
        pickup.system.page.remark(notes[0].box, message, notes[0].row, kind="rhythm")
