"""What each part of a MusicXML file is: its name, staves and instrument."""

import re
from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class StatedPart:
    """What a file says of a part's instrument, before any gap is filled."""

    name: str
    instrument_name: str
    sound: str
    # From 1; None where the file gives none.
    program: int | None
    transposition: Transposition
    has_kit: bool
    # The MIDI keys of its drum map.
    drum_keys: frozenset[int]

    def identified_by(self, name: str) -> Instrument | None:
        return identify_instrument(name, self.sound, self.program, self.transposition)


def read_part(body: Element, taken_ids: set[str], first_staff: int, losses: Losses) -> Part:
    """Its clefs are unstated until its bars are read."""
    entry, staves = entry_for(body), staff_count(body)
    name = words(entry, "part-name")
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


def stated_part(entry: Element, transpose: Element | None) -> StatedPart:
    drums = frozenset(integer(key, ".") - 1 for key in entry.iterfind("midi-instrument/midi-unpitched"))
    return StatedPart(
        name=words(entry, "part-name"),
        instrument_name=words(entry, "score-instrument/instrument-name"),
        sound=words(entry, "score-instrument/instrument-sound"),
        program=integer(entry, "midi-instrument/midi-program") or None,
        transposition=read_transposition(transpose),
        has_kit=bool(drums),
        drum_keys=drums,
    )


def entry_for(body: Element) -> Element:
    """The `<score-part>` of a `<part>`. One with no id has the first."""
    entries = {entry.get("id"): entry for entry in body.getroottree().iterfind("part-list/score-part")}
    return entries.get(body.get("id", next(iter(entries), None)), body.makeelement("score-part"))


def part_id_for(name: str, taken: set[str]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", re.sub(r"^[\W\d_]+", "", name.lower())))[:16].rstrip("_") or "part"
    return next(found for n in range(1, len(taken) + 2) if (found := stem if n == 1 else f"{stem}_{n}") not in taken)


def _instrument(entry: Element, body: Element, staves: int, losses: Losses) -> Instrument:
    stated = stated_part(entry, body.find("measure/attributes/transpose"))
    name, transposition = stated.name, stated.transposition
    found = stated.identified_by(name) or stated.identified_by(stated.instrument_name)
    unpitched, pitched = len(body.findall("measure/note/unpitched")), len(body.findall("measure/note/pitch"))
    lines = min(max(integer(body, "measure/attributes/staff-details/staff-lines", 5), 1), 14)
    if unpitched > pitched or (found and found.kit and body.find("measure/note/pitch/alter") is None):
        drums = found if found and found.kit else find_instrument("drum set")
        return replace(drums, kit=_kit(entry, body, drums, lines, losses) or drums.kit, lines=lines)
    has_tab = any(words(sign) == "TAB" for sign in body.iter("sign"))
    is_sung = staves == 1 and body.find("measure/note/lyric") is not None
    found = pitched_instrument(found, name, stated.program or 0, losses, has_tab=has_tab, is_sung=is_sung)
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
