"""Finding a score's bars and notes again in the MSCX that MuseScore 3 made of it."""

from collections.abc import Iterator

from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.score.model import Bar, Event, Part
from scorewright.editor.mscx.walk import Element, is_grace, remove


def measures_by_staff(root: Element) -> list[list[Element]]:
    """Without the stand-ins for multi-bar rests, which MuseScore makes again on loading."""
    for stand_in in root.findall("Score/Staff/Measure[multiMeasureRest]"):
        remove(stand_in)
    for link in root.findall("Score/Staff/Measure//linkedMain"):
        remove(link)
    return [staff.findall("Measure") for staff in root.findall("Score/Staff")]


def paired_voices(
    measures: list[list[Element]], part: Part, bar: Bar
) -> Iterator[tuple[list[Event], Element, dict[Event, Element]]]:
    """Each voice of the part's bar with its `<voice>`, and its events but grace notes with their elements.

    MuseScore may renumber voices and move them between staves, so they are known by their note values.
    """
    free = {staff: measures[staff][bar.number - 1].findall("voice") for staff in part.staves}
    for staff in part.staves:
        for events in bar.staves[staff].voices:
            sounding = [event for event in events if event.notes and not event.grace]
            shape = [(NOTE_TYPES[event.value], len(event.notes)) for event in sounding]
            candidates = ((home, voice) for home in (staff, *part.staves) for voice in free[home])
            for home, voice in candidates if shape else ():
                chords = [chord for chord in voice.findall("Chord") if not is_grace(chord)]
                if [(chord.findtext("durationType"), len(chord.findall("Note"))) for chord in chords] == shape:
                    free[home].remove(voice)
                    yield events, voice, _paired_events(events, voice)
                    break


def _paired_events(events: list[Event], voice: Element) -> dict[Event, Element]:
    """Passes over the rests that the import fills gaps with, and leaves out any rest that it did not keep."""
    saved = [child for child in voice if child.tag in ("Chord", "Rest") and not is_grace(child)]
    paired, at = {}, 0
    for event in (event for event in events if not event.grace):
        chord = next((n for n in range(at, len(saved)) if saved[n].tag == "Chord"), len(saved))
        rests = (n for n in range(at, chord) if saved[n].findtext("durationType") == NOTE_TYPES.get(event.value))
        if (found := chord if event.notes else next(rests, None)) is not None:
            paired[event], at = saved[found], found + 1
    return paired
