"""What each part of a MusicXML file is: its name, staves and instrument."""

import re
from dataclasses import replace

from scorewright.core.instruments.instrument import Drum, Instrument, Transposition
from scorewright.core.instruments.lookup import find_instrument, identify_instrument
from scorewright.core.musicxml.markup import ONE_LINE_STEPS
from scorewright.core.musicxml.reading.fields import Element, integer, words
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.notation.marks import NOTEHEADS
from scorewright.core.notation.pitch import STEPS, moved, pitch_name
from scorewright.core.notation.signs import parse_clef
from scorewright.core.rules.frets_and_drums import HI_HAT, OPEN_HI_HAT
from scorewright.core.score.model import Part

_SNARE = 38


def read_part(entry: Element, body: Element, taken_ids: set[str], first_staff: int, losses: Losses) -> Part:
    """`entry` is its `<score-part>`. Its clefs are unstated until its bars are read."""
    name = words(entry, "part-name")
    staves = staff_count(body)
    instrument = _instrument(entry, body, staves, losses)
    is_hidden = entry.find("part-name[@print-object='no']") is not None
    sizes = [integer(element, ".", 100) for element in body.iter("staff-size")]
    return Part(
        part_id_for(name or instrument.name, taken_ids),
        "" if is_hidden else name,
        instrument,
        (parse_clef("unstated"),) * max(staves, 1),
        first_staff,
        "" if entry.find("part-abbreviation[@print-object='no']") is not None else words(entry, "part-abbreviation"),
        small=bool(sizes) and max(sizes) < 90,
    )


def staff_count(body: Element) -> int:
    return max([integer(element, ".", 1) for element in body.iter("staves")], default=1)


def part_id_for(name: str, taken: set[str]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", re.sub(r"^[\W\d_]+", "", name.lower())))[:16].rstrip("_") or "part"
    return next(found for n in range(1, len(taken) + 2) if (found := stem if n == 1 else f"{stem}_{n}") not in taken)


def _instrument(entry: Element, body: Element, staves: int, losses: Losses) -> Instrument:
    name, sound = words(entry, "part-name"), words(entry, "score-instrument/instrument-sound")
    program = integer(entry, "midi-instrument/midi-program")
    transposition = read_transposition(body.find("measure/attributes/transpose"))
    found = identify_instrument(name, sound, program or None, transposition) or identify_instrument(
        words(entry, "score-instrument/instrument-name"), sound, program or None, transposition
    )
    unpitched, pitched = len(body.findall("measure/note/unpitched")), len(body.findall("measure/note/pitch"))
    lines = min(max(integer(body, "measure/attributes/staff-details/staff-lines", 5), 1), 14)
    if unpitched > pitched or (found and found.kit and body.find("measure/note/pitch/alter") is None):
        drums = found if found and found.kit else find_instrument("drum set")
        return replace(drums, kit=_kit(entry, body, drums, lines, losses) or drums.kit, lines=lines)
    has_tab = any(words(sign) == "TAB" for sign in body.iter("sign"))
    is_sung = staves == 1 and body.find("measure/note/lyric") is not None
    found = pitched_instrument(found, name, program, losses, has_tab=has_tab, is_sung=is_sung)
    if _repeats_octave_clef(body, found, transposition):
        transposition = Transposition()
        losses.add(f"the octave transposition of {name!r}, which only repeats its clef")
    if has_tab:
        found = replace(found, strings=_strings(body) or found.strings or find_instrument("guitar").strings)
    return replace(found, transposition=transposition, lines=found.lines if has_tab else lines)


def pitched_instrument(
    found: Instrument | None, name: str, program: int, losses: Losses, *, has_tab: bool, is_sung: bool
) -> Instrument:
    """`found` with the file's own MIDI program, or an assumed one where the file names none that has pitches."""
    if found is None or found.kit:
        assumed = find_instrument("guitar" if has_tab else "voice" if is_sung else "piano")
        losses.add(f'nothing says what the part {name[:40]!r} is, so {assumed.name} is assumed; set its "instrument"')
        return assumed
    return replace(found, program=program, techniques=()) if 1 < program <= 128 and program != found.program else found


def _repeats_octave_clef(body: Element, instrument: Instrument, transposition: Transposition) -> bool:
    """Sibelius gives a tenor its sounding pitches and transposes them down as well."""
    octaves = integer(body, "measure/attributes/clef/clef-octave-change")
    if not octaves or transposition.chromatic != 12 * octaves or instrument.range is None:
        return False
    heights = [12 * integer(octave, ".") + 18 for octave in body.iterfind("measure/note/pitch/octave")]
    off_centre = sum(heights) / max(len(heights), 1) - sum(instrument.range) / 2
    return abs(off_centre) < abs(off_centre + transposition.chromatic)


def read_transposition(element: Element | None) -> Transposition:
    if element is None:
        return Transposition()
    semitones, octaves = integer(element, "chromatic"), integer(element, "octave-change")
    steps = integer(element, "diatonic", round(semitones * 7 / 12))
    if abs(steps * 12 / 7 - semitones) > 2.5:
        steps = round(semitones * 7 / 12)
    return Transposition(steps + 7 * octaves, semitones + 12 * octaves)


def _strings(body: Element) -> tuple[str, ...]:
    details = body.find("measure/attributes/staff-details[staff-tuning]")
    tunings = (
        []
        if details is None
        else sorted(details.findall("staff-tuning"), key=lambda tuning: tuning.get("line", "").zfill(2))
    )
    return tuple(
        pitch_name(words(tuning, "tuning-step"), integer(tuning, "tuning-alter"), integer(tuning, "tuning-octave"))
        for tuning in tunings
    )


def drum_position(note: Element, lines: int) -> tuple[str, int]:
    step = words(note, "unpitched/display-step") or words(note, "pitch/step")
    if step not in tuple(STEPS):
        return "B", 4
    octave = integer(note, "unpitched/display-octave") or integer(note, "pitch/octave", 4)
    return moved(step, octave, ONE_LINE_STEPS if lines == 1 else 0)


def _kit(entry: Element, body: Element, usual: Instrument, lines: int, losses: Losses) -> tuple[Drum, ...]:
    keys = {player.get("id"): integer(player, "midi-unpitched") - 1 for player in entry.findall("midi-instrument")}
    kit: dict[tuple[str, str], Drum] = {}
    for note in body.iterfind("measure/note"):
        if note.find("rest") is not None:
            continue
        position = "{}{}".format(*drum_position(note, lines))
        head = words(note, "notehead") if words(note, "notehead").replace(" ", "-") in NOTEHEADS else "normal"
        player = note.find("instrument")
        key = keys.get(player.get("id") if player is not None else next(iter(keys), None), -1)
        if not 0 <= key <= 127:
            alike = (drum.key for drum in usual.kit if (drum.position, drum.head) == (position, head))
            key = next(alike, usual.kit[0].key if len(usual.kit) < 3 else _SNARE)
            losses.add(f'the drums of {words(entry, "part-name")!r} have no stated sounds; check its "kit"')
        if key == OPEN_HI_HAT and head == "x" and note.find("notations/technical/open-string") is not None:
            # The sign over the note opens the hi-hat, which needs a place of its own in the kit.
            kit.setdefault((position, "circle-x"), Drum(f"percussion {key}", key, position, "circle-x"))
            key = HI_HAT
        if kit.setdefault((position, head), Drum(f"percussion {key}", key, position, head)).key != key:
            losses.add(f"a second drum written on {position} with the same notehead sounds as the first")
    return tuple(kit.values())
