"""Tells small notes, small heads in a chord and small rests from those of full size."""

from collections.abc import Iterable

from scorewright.core.notation.marks import Mark
from scorewright.omr.assemble.common.model import Chord, Head

SMALL_SHARE = 0.87
# Jazz fonts draw black heads lower than hollow ones, so each kind has its own size, down to this share.
MIN_KIND_SHARE = 0.88
# The height of a full-size black head lies between these, in every font.
LEAST_FULL_SP, SURELY_FULL_SP = 0.95, 1.1
_KINDS = ("head-black", "head-half", "head-whole")


def mark_small_notes(chords: list[Chord]) -> None:
    heads = [head for chord in chords for head in chord.heads if head.glyph.name in _KINDS]
    least = min(MIN_KIND_SHARE * _usual_size(heads), SURELY_FULL_SP)
    usual = {name: max(_usual_size(head for head in heads if head.glyph.name == name), least) for name in _KINDS}
    for chord in chords:
        small = [head for head in chord.heads if _size(head) < SMALL_SHARE * usual.get(head.glyph.name, 0)]
        chord.is_small = len(small) == len(chord.heads)
        if not chord.is_small:
            for head in small:
                head.marks.append(Mark("small"))


def _size(head: Head) -> float:
    return head.box.height / head.row.space


def _usual_size(heads: Iterable[Head]) -> float:
    """The height of a full-size head. Most heads are full size."""
    sizes = sorted(map(_size, heads))
    return max(sizes[len(sizes) * 3 // 4], LEAST_FULL_SP) if sizes else 1


def mark_small_rests(rests: list[Chord]) -> None:
    """Mark the rests of cue notes, which are smaller than the page's other rests of their value."""
    # A half or whole rest is passed over, since its glyph may include a ledger line.
    for value in {rest.value for rest in rests} - {"2", "1"}:
        # A tablature's lines lie further apart, and its rests are no larger.
        own = (rest for rest in rests if rest.value == value)
        widths = {rest: rest.box.width / (1 if rest.row.is_tablature else rest.row.space) for rest in own}
        full = max(widths.values())
        for rest, width in widths.items():
            if width < SMALL_SHARE * full:
                rest.marks.append(Mark("small"))
