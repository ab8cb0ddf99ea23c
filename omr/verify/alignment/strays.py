"""Matches the remaining notes whose head stands out of line with the other voices, or on the next staff."""

from collections.abc import Sequence
from math import inf

from scorewright.core.notation.marks import OCTAVE_SHIFTS
from scorewright.omr.verify.alignment.notes import Match, Overlay
from scorewright.omr.verify.evidence.printed import PrintedHead
from scorewright.omr.verify.evidence.written import WrittenNote

# Between two staves, a head this near to a note's step is that note's, whichever staff the reader gave it to.
MAX_STEP_MISS = 0.7
MAX_CHORD_SPREAD_SP = 1.6
MAX_COLUMN_MISS_SP = 3.0


def match_strays(overlays: Sequence[Overlay]) -> None:
    """Match lone notes with lone heads. `overlays` are those of one bar, from the top down."""
    for index, overlay in enumerate(overlays):
        if overlay.cells[0].row.is_tablature:
            continue
        for note in list(overlay.lone_notes):
            for other in (overlay, *overlays[max(index - 1, 0) : index], *overlays[index + 1 : index + 2]):
                fitting = [head for head in other.lone_heads if _fits(overlay, note, other, head)]
                if note in overlay.lone_notes and (head := _in_place(overlays, overlay, note, fitting)):
                    unison = [n for n in overlay.lone_notes if (n.moment, n.height) == (note.moment, note.height)]
                    overlay.matches.append(Match(unison, [head]))
                    overlay.lone_notes = [each for each in overlay.lone_notes if each not in unison]
                    other.lone_heads.remove(head)
        overlay.matches.sort(key=lambda match: match.notes[0].moment)


def is_under_octave_line(head: PrintedHead) -> int:
    """The octaves by which a printed octave line shifts the head; 0 if there is none."""
    shift = 0
    for _, x, mark in sorted(head.page.placed[head.row], key=lambda placed: placed.x):
        if x < head.box.x + 0.5 and (mark.name in OCTAVE_SHIFTS or (mark.name == "8-end" and x < head.box.left)):
            shift = OCTAVE_SHIFTS.get(mark.name, 0)
    return shift


def _fits(overlay: Overlay, note: WrittenNote, other: Overlay, head: PrintedHead) -> bool:
    if other is overlay:
        if _is_in_misread_run(overlay, note, head):
            return False
        # The plan may give the sounding pitch and leave the 8va line out.
        return overlay.steps_above(note, head) in (0, 7 * (is_under_octave_line(head) - note.note.shift))
    row = overlay.cell_of(head).row
    if head.page is overlay.cell_of(head).page and abs(row.step_at(head.box.y) - note.step) < MAX_STEP_MISS:
        return True
    clef = head.clef or next((each.clef for each in other.notes), None)
    return other.staves[0] in note.part.staves and clef is not None and clef.middle_step + head.step == note.height


def _is_in_misread_run(overlay: Overlay, note: WrittenNote, head: PrintedHead) -> bool:
    """Whether the note has its own head on another step, while this head stands at another note of its voice."""
    own_voice = (each for each in overlay.lone_notes if (each.home, each.voice) == (note.home, note.voice))
    return any(each in overlay.lone_heads for each in overlay.beside[note.moment]) and any(
        each.moment != note.moment and head in overlay.beside[each.moment] for each in own_voice
    )


def _in_place(
    overlays: Sequence[Overlay], overlay: Overlay, note: WrittenNote, heads: list[PrintedHead]
) -> PrintedHead | None:
    """The head that keeps the order of the note's own voice, and is nearest to what sounds with it."""
    if not heads:
        return None
    low, high, together = -inf, inf, []
    for each in overlays:
        for match in each.matches:
            x, moment = each.along(match.heads[0]), match.notes[0].moment
            if moment == note.moment:
                together.append(x)
            if any((other.home, other.voice) == (note.home, note.voice) for other in match.notes):
                slack = MAX_CHORD_SPREAD_SP if moment == note.moment else -0.3
                low = max(low, x - slack) if moment <= note.moment else low
                high = min(high, x + slack) if moment >= note.moment else high

    def is_in_order(head: PrintedHead) -> bool:
        # Where notes touch, a detector may hang one on its neighbour's stem.
        aside = 0 if head.page.is_exact else head.box.left - head.x
        return any(low < overlay.along(head) + shift < high for shift in (0, aside))

    def miss(head: PrintedHead) -> float:
        return min((abs(overlay.along(head) - x) for x in together), default=0)

    # A head of another staff needs more than the right order to be believed.
    own = {cell.row for cell in overlay.cells}
    fits = [h for h in heads if is_in_order(h) and (h.row in own or miss(h) < MAX_COLUMN_MISS_SP)]
    return min(fits, key=miss, default=None)
