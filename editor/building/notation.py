"""Putting back the notation that MuseScore 3 can show but does not import."""

from fractions import Fraction

from scorewright.core.musicxml.markup import DOUBT_LABELS, NOTE_TYPES
from scorewright.core.musicxml.write_directions import DOUBT_COLOUR
from scorewright.core.musicxml.write_notes import tuplet_unit
from scorewright.core.score.model import Bar, Event, Part, Score, Tuplet
from scorewright.core.score.pitch import parse_pitch, staff_step
from scorewright.core.score.time import WHOLE
from scorewright.editor.building.mscx import Element, add, is_grace, paired_voices, remove

_SYMBOLS = {
    "harmonic": "stringsHarmonic",
    "stress": "articStressAbove",
    "unstress": "articUnstressAbove",
    "soft-accent": "articSoftAccentAbove",
    "lv": "articLaissezVibrerAbove",
}
_DRUM_HEADS = {"x": "cross", "cross": "plus", "circle-x": "xcircle", "triangle": "triangle-up"}
_DRUM_HEADS |= {"inverted triangle": "triangle-down", "diamond": "diamond", "slash": "slash"}
_TIMED_TAGS = ("Chord", "Rest", "Tuplet", "endTuplet", "Beam", "location")


def restore_notation(root: Element, score: Score, measures: list[list[Element]]) -> list[str]:
    """Returns the names of the marks put back, which MuseScore 3 does not export either."""
    restored: set[str] = set()
    for part, element in zip(score.parts, root.findall("Score/Part"), strict=True):
        if part.instrument.kit:
            _restore_kit(element, part)
        for bar in score.bars:
            every = [event for staff in part.staves for events in bar.staves[staff].voices for event in events]
            if any(len(event.tuplets) > 1 or _symbols(event) for event in every):
                for events, voice, chords in paired_voices(measures, part, bar):
                    restored.update(_restore_symbols(chords))
                    if any(len(_brackets(event)) > 1 for event in events):
                        _nest_tuplets(events, voice)
            for staff in part.staves:
                if bar.staves[staff].repeats_bar:
                    _show_bar_repeat(measures[staff][bar.number - 1], bar)
    _colour_doubts(root)
    return sorted(restored)


def _symbols(event: Event) -> set[str]:
    marks = [*event.marks, *(mark for note in event.notes for mark in note.marks)]
    return {mark.name for mark in marks if mark.name in _SYMBOLS}


def _restore_symbols(chords: dict[Event, Element]) -> set[str]:
    restored = set()
    for event, chord in chords.items():
        for name in sorted(_symbols(event)):
            add(add(chord, "Articulation", at=chord.index(chord.findall("Note")[0])), "subtype", _SYMBOLS[name])
            restored.add(name)
    return restored


def _restore_kit(element: Element, part: Part) -> None:
    """The import places only the drums that are played, and leaves the others with no notehead."""
    top_line = staff_step("B", 4) + part.instrument.lines - 1
    drums = {str(drum.key): drum for drum in reversed(part.instrument.kit)}
    for entry in element.iterfind("Instrument/Drum"):
        if (drum := drums.get(entry.get("pitch", ""))) and not entry.findtext("head"):
            step, _, octave = parse_pitch(drum.position)
            values = {"head": _DRUM_HEADS.get(drum.head, "normal"), "line": top_line - staff_step(step, octave)}
            for child in entry:
                child.text = str(values.get(str(child.tag), child.text))


def _brackets(event: Event) -> list[Tuplet]:
    return [tuplet for tuplet in event.tuplets if not tuplet.strokes]


def _nest_tuplets(events: list[Event], voice: Element) -> None:
    """The import knows one level, and cuts nested tuplets into pieces that do not add up."""
    timed = [event for event in events if not event.grace]
    elements = [child for child in voice if child.tag in ("Chord", "Rest") and not is_grace(child)]
    tuplets = list(dict.fromkeys(tuplet for event in timed for tuplet in _brackets(event)))
    units = {tuplet: tuplet_unit(tuplet, [event for event in timed if tuplet in event.tuplets]) for tuplet in tuplets}
    if len(elements) != len(timed) or not all(unit and not unit[1] for unit in units.values()):
        return
    for old in [child for child in voice if child.tag in ("Tuplet", "endTuplet")]:
        remove(old)
    for n, (event, element) in enumerate(zip(timed, elements, strict=True)):
        for tuplet in _brackets(event):
            if (unit := units[tuplet]) and (n == 0 or tuplet not in timed[n - 1].tuplets):
                _write_tuplet(add(voice, "Tuplet", at=voice.index(element)), tuplet, unit[0])
            if n + 1 == len(timed) or tuplet not in timed[n + 1].tuplets:
                add(voice, "endTuplet", at=voice.index(element) + 1)


def _write_tuplet(element: Element, tuplet: Tuplet, unit: str) -> None:
    if tuplet.style == "h":
        add(element, "numberType", 2)
    add(element, "bracketType", {"": 0, "b": 1, "h": 2}[tuplet.style])
    add(element, "normalNotes", tuplet.normal)
    add(element, "actualNotes", tuplet.actual)
    add(element, "baseNote", NOTE_TYPES[unit])


def _show_bar_repeat(measure: Element, bar: Bar) -> None:
    """The notes stay where a slur, a tie or a mark within the bar holds on to them."""
    first, *others = measure.findall("voice")
    timed = [child for child in first if child.tag in _TIMED_TAGS]
    later = (
        [child for child in first[first.index(timed[0]) :] if child.tag not in (*_TIMED_TAGS, "BarLine")]
        if timed
        else []
    )
    crosses_barline = any(spanner.find("*/location/measures") is not None for spanner in measure.iter("Spanner"))
    if not timed or later or crosses_barline or first.find("Spanner") is not None:
        return
    sign = add(first, "RepeatMeasure", at=first.index(timed[0]))
    add(sign, "durationType", "measure")
    length = Fraction(bar.length, WHOLE)
    add(sign, "duration", f"{length.numerator}/{length.denominator}")
    for element in (*timed, *others):
        remove(element)


def _colour_doubts(root: Element) -> None:
    red, green, blue = (str(channel) for channel in bytes.fromhex(DOUBT_COLOUR[1:]))
    for text in root.iter("StaffText"):
        if "".join(text.itertext()).strip().startswith(tuple(DOUBT_LABELS.values())):
            add(text, "color", at=0).attrib.update({"r": red, "g": green, "b": blue, "a": "255"})
