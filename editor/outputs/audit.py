"""Checking that each part of a saved score will sound as the instrument that it is named for."""

from collections.abc import Iterator
from dataclasses import dataclass

from scorewright.core.errors import InputError
from scorewright.core.findings import Finding
from scorewright.core.instruments.catalogue import pitch_name
from scorewright.core.instruments.index import by_program, entry_of, instrument_of_sound
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import identify_instrument
from scorewright.core.instruments.matching import Match, match_name
from scorewright.core.musicxml.reading.parts import StatedPart, entry_for, stated_part
from scorewright.core.ranges import name_bars
from scorewright.core.rules.frets_and_drums import is_slash
from scorewright.core.score.model import Note, Score
from scorewright.editor.mscx.elements.techniques import TEXT_TAGS, channel_for, channels_of
from scorewright.editor.mscx.elements.walk import Element, measures_of, plain_text
from scorewright.editor.mscx.file import ScoreFile, is_old_format, parts_with_staves
from scorewright.editor.mscx.reading.header import stated_instrument

# Ranges are what good players reach; a step more is allowed for extensions, scordatura and exceptional voices.
RANGE_TOLERANCE_SEMITONES = 2
MAX_BARS_LISTED = 12

# General MIDI programs that pass for one another: pianos, organs, accordions, guitars, basses, voices, low brass.
_KINDRED_PROGRAMS = (range(1, 5), range(17, 22), (22, 24), range(25, 32), range(33, 39), range(53, 56), (58, 59, 61))
_STRING_SECTIONS = (49, 50)
_BASSO_AND_ALTO = {"alto": "viola", "bass": "double bass"}

# Each is a kind of finding and its message.
_Problems = Iterator[tuple[str, str]]
# Each note with its bar.
_Notes = list[tuple[int, Note]]


@dataclass(frozen=True)
class PartReport:
    name: str
    # What the name, sound and program add up to.
    instrument: str | None
    sound: str | None
    program: int | None
    semitones: int


def stated_parts(file: ScoreFile) -> list[StatedPart]:
    """Each part that has bars, from a MuseScore or MusicXML file."""
    root = file.root
    if root.tag not in ("museScore", "score-partwise", "score-timewise"):
        raise InputError(f"{file.name}: not a MuseScore or MusicXML score; name an .mscz, .musicxml or .mxl file")
    # MuseScore 1 has its parts elsewhere, and says little of them.
    if is_old_format(root) and root.find("Score") is None:
        file.check_format()
    try:
        parts = [stated_instrument(part) for part in file.parts]
        for body in root.xpath("part[measure] | measure[1]/part"):
            opening = body.xpath("measure[1]/attributes/transpose | attributes/transpose")
            parts.append(stated_part(entry_for(body), opening[0] if opening else None))
    except ValueError as error:
        raise InputError(f"{file.name}: is damaged ({error}); save or export the score again") from None
    if not parts:
        raise InputError(f"{file.name}: the score has no parts; save or export it again")
    return parts


def audit_parts(file: ScoreFile, parts: list[StatedPart], score: Score) -> tuple[list[PartReport], list[Finding]]:
    """`parts` and `score` are read from `file`."""
    meant, saved = [identify_part(part) for part in parts], parts_with_staves(file.root)
    among_strings = any(instrument and instrument.name == "violin" for instrument in meant)
    reports, findings = [], []
    for number, (part, read, instrument) in enumerate(zip(parts, score.parts, meant, strict=True), 1):
        if instrument is None:
            sound = "as a piano" if part.program in (None, 1) else f"program {part.program}"
            problems = [("unknown", f"nothing says which instrument it is, and it plays {sound}; name one")]
        else:
            changes = (
                bar.number
                for bar in score.bars
                for staff in read.staves
                if any(mark.name == "instrument" for _, mark in bar.staves[staff].directions)
            )
            # After a change of instrument, the music is no longer this one's.
            bars, events = range(1, next(changes, len(score.bars) + 1)), score.events(read)
            played = ((bar.number, e) for bar, _, _, e in events if not e.cue and not is_slash(e))
            notes = [(bar, note) for bar, event in played if bar in bars for note in event.notes]
            problems = [
                *_sound_id(part, instrument),
                *_program(part, instrument),
                *_transposition(part, instrument),
                *_range(part, instrument, notes),
                *_kit(part, instrument, notes),
                *(_techniques(*saved[number - 1], instrument, bars) if saved else ()),
            ]
            if among_strings and notes and not any(placed.event.lyrics for placed in events):
                problems += _wordless_voice(instrument)
        name, identity = " ".join(part.name.split()), instrument.name if instrument else None
        label = f"part {number} ({name[:60]})" if part.name else f"part {number}"
        findings += [
            Finding(f"{label}: {message}", severity="warning", kind=kind, source="musescore", part=number)
            for kind, message in problems
        ]
        reports.append(PartReport(name, identity, part.sound or None, part.program, part.transposition.chromatic))
    return reports, findings


def identify_part(part: StatedPart) -> Instrument | None:
    """The instrument that the printed name means, unless the file's own name for it is more exact."""
    printed, inner = match_name(part.name), match_name(part.instrument_name)
    name, match = part.name, printed
    if printed is None or (inner and not printed.keyed and _narrows(inner, printed)):
        name, match = part.instrument_name, inner
    # A key in the name is what the file is checked against, so the file's transposition must not overrule it.
    keyed = match is not None and match.keyed and len(match.instruments) == 1
    found = identify_instrument(name, part.sound, part.program, None if keyed else part.transposition)
    return found or (instrument_of_sound("drum.group") if part.has_kit else None)


def _narrows(inner: Match, printed: Match) -> bool:
    """Whether `inner` is a kind of `printed`, as "horn in E" is of "Corni"."""
    return len(inner.instruments) == 1 and any(
        entry.usual.family == inner.instruments[0].family and f" {entry.name} " in f" {inner.instruments[0].name} "
        for entry in printed.entries
    )


def _sound_id(part: StatedPart, instrument: Instrument) -> _Problems:
    if not part.sound:
        yield "sound_id", f"has no sound id, so MuseScore 4 will guess its instrument; set {instrument.sound}"
    elif part.sound != instrument.sound and (heard := instrument_of_sound(part.sound)) and not _kin(heard, instrument):
        yield "sound_id", f"MuseScore 4 will take it for {heard.name} ({part.sound}); set {instrument.sound}"


def _kin(heard: Instrument, meant: Instrument) -> bool:
    if heard.unpitched or meant.unpitched:
        return heard.unpitched == meant.unpitched
    return heard.family == meant.family and _passes_for(heard.program, meant)


def _passes_for(program: int, instrument: Instrument) -> bool:
    return (
        program in (instrument.program, channels_of(instrument).get("pizzicato"))
        or (instrument.family == "strings" and program in _STRING_SECTIONS)
        or any(program in kin and instrument.program in kin for kin in _KINDRED_PROGRAMS)
    )


def _program(part: StatedPart, instrument: Instrument) -> _Problems:
    if instrument.unpitched or part.has_kit or _passes_for(part.program or 1, instrument):
        return
    remedy = f"set program {instrument.program} for {instrument.name}"
    if part.program is None:
        yield "program", f"has no MIDI program, so MuseScore 3 plays it as a piano; {remedy}"
    else:
        heard = by_program().get(part.program)
        sound = "piano" if part.program == 1 else entry_of(heard).name if heard else "another instrument"
        yield "program", f"plays as {sound} (program {part.program}); {remedy}"


def _transposition(part: StatedPart, instrument: Instrument) -> _Problems:
    saved, meant = part.transposition.chromatic, instrument.transposition.chromatic
    # An octave may be in the clef instead, and then the range tells.
    if instrument.unpitched or (saved - meant) % 12 == 0:
        return
    # Brass bands write their low brass in the treble clef, transposed.
    if saved and not meant and instrument.family == "brass":
        return
    if saved:
        yield "transposition", f"transposes by {saved:+} semitones, and {instrument.name} by {meant:+}; correct one"
    else:
        yield (
            "transposition",
            f"does not transpose, and {instrument.name} does by {meant:+} semitones; "
            "set that, unless the score is at concert pitch",
        )


def _range(part: StatedPart, instrument: Instrument, notes: _Notes) -> _Problems:
    if instrument.range is None or part.has_kit:
        return
    low, high = instrument.range
    pitches = [(bar, round(note.midi) + part.transposition.chromatic) for bar, note in notes if not note.drum]
    for side, limit, sign in (("below", low, -1), ("above", high, 1)):
        outside = [(bar, pitch) for bar, pitch in pitches if sign * (pitch - limit) > RANGE_TOLERANCE_SEMITONES]
        if outside:
            furthest = sign * max(sign * pitch for _, pitch in outside)
            yield (
                "range",
                f"sounds {pitch_name(furthest)}, {side} the range of {instrument.name} ({pitch_name(low)} to "
                f"{pitch_name(high)}), in {_bars([bar for bar, _ in outside])}; check the clef, octave and instrument",
            )


def _kit(part: StatedPart, instrument: Instrument, notes: _Notes) -> _Problems:
    silent = [bar for bar, note in notes if note.drum and note.drum.key not in part.drum_keys]
    if instrument.unpitched and not part.has_kit:
        yield "kit", f"has no drum map, so {instrument.name} plays as pitched notes; write unpitched notes with a kit"
    elif part.has_kit and not instrument.unpitched:
        yield "kit", f"has a drum map, and {instrument.name} is pitched; write pitched notes"
    # With an empty drum map, MuseScore uses its own.
    elif silent and (part.drum_keys or not part.has_kit):
        yield "kit", f"has notes that are not in its drum map, in {_bars(silent)}; add them to the kit"


def _techniques(part: Element, staves: list[Element], instrument: Instrument, bars: range) -> _Problems:
    """Words that ask for another sound, in a MuseScore file that does not switch to its channel."""
    others, channels = dict(instrument.techniques), set(part.xpath("Instrument[1]/Channel/@name"))
    texts = [
        (bar, plain_text(text.find("text")))
        for staff in staves
        for bar, measure in zip(bars, measures_of(staff), strict=False)
        for text in measure.iter(*TEXT_TAGS)
        if text.tag != "PlayTechAnnotation" and channels.isdisjoint(text.xpath("channelSwitch/@name"))
    ]
    if idle := [(bar, text) for bar, text in texts if channel_for(text, instrument) in others]:
        words = " ".join(idle[0][1].split())[:40]
        yield (
            "technique",
            f'"{words}" does not change the sound, in {_bars([bar for bar, _ in idle])}; import and build the score',
        )


def _wordless_voice(instrument: Instrument) -> _Problems:
    if other := _BASSO_AND_ALTO.get(instrument.name):
        yield (
            "unknown",
            f'is a singer with no words, among violins; if it is the {other}, name the instrument "{other}"',
        )


def _bars(numbers: list[int]) -> str:
    bars = sorted(set(numbers))
    more = f" and {len(bars) - MAX_BARS_LISTED} more" if len(bars) > MAX_BARS_LISTED else ""
    return name_bars(set(bars[:MAX_BARS_LISTED])) + more
