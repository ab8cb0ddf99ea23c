"""Sorting one measure's notes into voices, and the voices onto staves."""

from collections import Counter
from dataclasses import dataclass, field

from scorewright.core.musicxml.reading.fields import Element, words
from scorewright.core.musicxml.reading.losses import Lose
from scorewright.core.musicxml.reading.rhythm import Rhythm, TupletGrouper
from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.notation.time import Ticks
from scorewright.core.score.model import MAX_VOICES, Beam, Event, StaffBar

_BEAMS: dict[str, Beam] = {"begin": "begin", "continue": "continue", "end": "end"}


@dataclass
class _Voice:
    name: str
    events: list[Event] = field(default_factory=list)
    # The staff of each event, from 1.
    staves: list[int] = field(default_factory=list)
    tuplets: TupletGrouper = field(default_factory=TupletGrouper)

    @property
    def end(self) -> Ticks:
        return self.events[-1].end if self.events else 0


class VoiceSorter:
    def __init__(self, has_beams: bool) -> None:
        self.voices: list[_Voice] = []
        self.has_beams = has_beams

    def add(self, element: Element, event: Event, rhythm: Rhythm, staff: int) -> None:
        """Adds the event to its voice, or to a new one if it would overlap a note there."""
        name = words(element, "voice") or "1"
        free = [voice for voice in self.voices if voice.name == name and voice.end <= event.onset]
        voice = max(free, key=lambda voice: (voice.end == event.onset, voice.staves[-1] == staff), default=None)
        if voice is None:
            self.voices.append(voice := _Voice(name))
        if voice.end < event.onset and (spacer := voice.tuplets.fill_gap(voice.end, event.onset)):
            voice.events.append(spacer)
            voice.staves.append(staff)
        if not event.grace:
            event.tuplets = voice.tuplets.place(element, rhythm)
            if self.has_beams:
                event.beam = _BEAMS.get(words(element, "beam[@number='1']") or words(element, "beam"), "none")
        voice.events.append(event)
        voice.staves.append(staff)

    def put_on_staves(self, staves: list[StaffBar], lose: Lose) -> None:
        by_number = sorted(self.voices, key=lambda voice: voice.name.zfill(3))
        # Voices of nothing but padding come last, and only where a staff has no other.
        for voice in sorted(by_number, key=lambda voice: all(map(_is_padding, voice.events))):
            wanted = Counter(voice.staves).most_common(1)[0][0] - 1
            if not all(map(_is_padding, voice.events)):
                kept = [n for n, event in enumerate(voice.events) if event.tuplets or not _is_padding(event)]
                voice.events, voice.staves = [voice.events[n] for n in kept], [voice.staves[n] for n in kept]
            elif staves[wanted].voices:
                continue
            roomy = [n for n in (wanted, *range(len(staves))) if len(staves[n].voices) < MAX_VOICES]
            if not roomy:
                lose(f"a voice beyond the {MAX_VOICES} that a staff can hold")
                continue
            _settle(voice, roomy[0] + 1)
            staves[roomy[0]].voices.append(voice.events)


def _is_padding(event: Event) -> bool:
    return not event.notes and not event.lyrics and Mark("hidden") in event.marks and not find_mark(event.marks, "slur")


def _settle(voice: _Voice, home: int) -> None:
    events = voice.events
    for n, (event, staff) in enumerate(zip(events, voice.staves, strict=True)):
        for note in event.notes:
            note.staff = 0 if note.staff == home else note.staff
        if not event.notes and staff != home and not find_mark(event.marks, "hidden"):
            event.marks.append(Mark("staff", str(staff)))
        if event.grace:
            follows_note = any(not other.grace and other.end == event.onset for other in events[:n])
            is_last = all(other.grace or other.onset > event.onset for other in events[n:])
            if event.grace == "after" or is_last:
                event.grace = "after" if follows_note else "slash" if event.grace == "slash" else "grace"
    # A tremolo needs exactly its two notes; anything else stays a hidden tuplet of the same length.
    for tuplet, count in Counter(t for event in events for t in event.tuplets if t.strokes).items():
        if count != 2 or len({event.length for event in events if tuplet in event.tuplets}) != 1:
            tuplet.strokes = 0
