"""Articulations, ornaments and repeat signs that the page prints and the plan lacks."""

from collections.abc import Iterator, Sequence

from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Event
from scorewright.omr.assemble.common.model import Chord
from scorewright.omr.model.plain_words import mark_words
from scorewright.omr.model.symbols import NOTE_MARKS, Box
from scorewright.omr.verify.alignment.notes import Overlay
from scorewright.omr.verify.disputes import weighing
from scorewright.omr.verify.disputes.dispute import Dispute, note_dispute

# Each printed mark -> the plan's marks that may stand for it.
_ON_NOTES: dict[str, tuple[str, ...]] = {name: (name,) for name in NOTE_MARKS} | {
    "stacc": ("stacc", "portato", "staccatissimo", "spiccato"),
    "staccatissimo": ("staccatissimo", "spiccato"),
    "tenuto": ("tenuto", "portato"),
    "portato": ("portato", "stacc", "tenuto"),
    "harmonic": ("harmonic", "open", "finger"),
    "open": ("open", "harmonic"),
    "trill": ("trill", "trill-line"),
    "turn": ("turn", "delayed-turn"),
    "trem": ("trem",),
    "arp": ("arp",),
}
# These may stand between notes or over a rest, so anywhere in the bar will do.
_IN_THE_BAR = ("fermata", "breath", "caesura", "turn", "inverted-turn")
_SMALL = Mark("small")


def _names(event: Event) -> set[str]:
    return {mark.name for marks in (event.marks, *(note.marks for note in event.notes)) for mark in marks}


def check_marks(overlay: Overlay, near: Sequence[Overlay]) -> Iterator[Dispute]:
    """Report printed marks that the plan lacks. One between two staves may be on any overlay in `near`."""
    if overlay.cells[0].row.is_tablature:
        return
    staves = [staff for other in near for staff in other.staves]
    chords = {chord: match for match in overlay.matches for head in match.heads for chord in head.chords if chord.marks}
    for chord, match in chords.items():
        note, head = match.notes[0], match.heads[0]
        events = [event for staff in staves for voice in note.bar.staves[staff].voices for event in voice]
        for name in (mark.name for mark in chord.marks if mark.name in _ON_NOTES):
            owners = {event for event in events if name in _IN_THE_BAR or event.onset == note.event.onset}
            owners -= {event for other in near if other is not overlay for event in _printed_with(name, other)}
            is_written_out = name == "trem" and note.event.value != chord.value
            # On an old plate the dot of a long note may stand over a later one.
            is_dotted = any(
                each.event.dots and each.event.onset < note.event.onset <= each.event.end for each in overlay.notes
            )
            # The chord symbol A looks like a marcato.
            is_lettered = any(mark.name == "chord" for _, mark in note.bar.staves[note.staff].directions)
            if ((name == "stacc" and is_dotted) or (name == "marcato" and is_lettered)) and not overlay.is_exact:
                continue
            if not is_written_out and not any(_names(event).intersection(_ON_NOTES[name]) for event in owners):
                certainty = weighing.unwritten_mark(overlay.cell_of(head), name, _with_stem(chord), overlay.is_sung)
                text = f"the page has !{name}, which the plan lacks"
                account = f"the page has {mark_words(name)}, which the score lacks"
                yield note_dispute(note, head.spot, "marks", name, certainty, text=text, account=account)


def check_sizes(overlay: Overlay) -> Iterator[Dispute]:
    """Report notes that are small on an exported page and not in the plan, or the reverse."""
    if not overlay.is_exact or overlay.cells[0].row.is_tablature:
        return
    for match in overlay.matches:
        if any(note.event.grace for note in match.notes) or any(c.grace for h in match.heads for c in h.chords):
            continue
        note, head = match.notes[0], match.heads[0]
        is_printed = any(_SMALL in each.head.marks or each.chords[0].is_small for each in match.heads)
        is_written = any(each.event.cue or _SMALL in (*each.event.marks, *each.note.marks) for each in match.notes)
        if is_printed and not is_written:
            text, account = "the page has a small head; add !small", "the page has a small note here"
        elif is_written and not is_printed:
            text, account = "the page has a full-size head; remove !small", "the page has a full-size note here"
        else:
            continue
        yield note_dispute(note, head.spot, "marks", "small", 1.0, text=text, account=account)


def _with_stem(chord: Chord) -> Box:
    return chord.box._replace(top=min(chord.box.top, chord.tip), bottom=max(chord.box.bottom, chord.tip))


def _printed_with(name: str, overlay: Overlay) -> Iterator[Event]:
    for match in overlay.matches:
        if any(mark.name == name for head in match.heads for chord in head.chords for mark in chord.marks):
            yield from (note.event for note in match.notes if note.home == note.staff)


def check_repeats(overlays: Sequence[Overlay]) -> Iterator[Dispute]:
    """Report printed repeat signs that the plan lacks, in the overlays of one bar."""
    overlay = overlays[0]
    for cell, bar, side in ((overlay.cells[0], overlay.bars[0], "start"), (overlay.cells[-1], overlay.bars[-1], "end")):
        printed = cell.row.system.bar_at((cell.left + cell.right) / 2)
        x = printed.left if side == "start" else printed.right
        is_printed = printed.repeat_start if side == "start" else printed.repeat_end
        is_written = bar.repeat_start if side == "start" else bar.repeat_times
        # A multi-bar rest has one stretch for all its bars.
        if is_printed and not is_written and any(each.notes for each in overlays):
            text = f'the page has a repeat sign that the plan lacks; add "repeat": "{side}"'
            spots = [cell.page.spot(cell.row.box._replace(left=x - 1.5, right=x + 1.5))]
            certainty = 1.0 if cell.page.is_exact else 0.6
            account = f"the page has a repeat sign at the {side} of this bar, which the score lacks"
            staff = overlay.staves[0]
            yield Dispute(bar.number, staff, "marks", "repeat", text, certainty, spots=spots, account=account)
