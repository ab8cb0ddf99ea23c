"""Checking that each part of a saved score will sound as the instrument that it is named for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scorewright.core.findings import Finding
from scorewright.core.instruments.catalogue import pitch_name
from scorewright.core.instruments.index import by_program, entry_of, instrument_of_sound
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import identify_instrument
from scorewright.core.instruments.matching import Match, match_name
from scorewright.core.ranges import format_ranges
from scorewright.core.wording import plural
from scorewright.editor.mscx.elements.techniques import channel_for, channels_of
from scorewright.editor.outputs.stated_parts import SavedPart

# Ranges are what good players reach; a step more is allowed for extensions, scordatura and exceptional voices.
RANGE_TOLERANCE_SEMITONES = 2
MAX_BARS_LISTED = 12

# General MIDI programs that pass for one another: pianos, organs, accordions, guitars, basses, voices, low brass.
_KINDRED_PROGRAMS = (range(1, 5), range(17, 22), (22, 24), range(25, 32), range(33, 39), range(53, 56), (58, 59, 61))
_STRING_SECTIONS = (49, 50)
_BASSO_AND_ALTO = {"alto": "viola", "bass": "double bass"}

_Problems = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class AuditedPart:
    saved: SavedPart
    instrument: Instrument | None
    findings: tuple[Finding, ...]


def audit_parts(parts: Sequence[SavedPart], instruments: Sequence[Instrument] | None = None) -> list[AuditedPart]:
    """`instruments`, one a part, say what was meant; otherwise the names do."""
    meant = [identify_part(part) for part in parts] if instruments is None else list(instruments)
    among_strings = any(instrument and instrument.name == "violin" for instrument in meant)
    audited = []
    for number, (part, instrument) in enumerate(zip(parts, meant, strict=True), 1):
        if instrument is None:
            sound = "as a piano" if part.program in (None, 1) else f"program {part.program}"
            problems = [("unknown", f"nothing says which instrument it is, and it plays {sound}; name one")]
        else:
            problems = [
                *_sound_id(part, instrument),
                *_program(part, instrument),
                *_transposition(part, instrument, exact=instruments is not None),
                *_range(part, instrument),
                *_kit(part, instrument),
                *_techniques(part, instrument),
                *(_wordless_voice(part, instrument) if among_strings else ()),
            ]
        label = f"part {number} ({' '.join(part.name.split())[:60]})" if part.name else f"part {number}"
        findings = tuple(
            Finding(f"{label}: {message}", severity="warning", kind=kind, source="musescore", part=number)
            for kind, message in problems
        )
        audited.append(AuditedPart(part, instrument, findings))
    return audited


def identify_part(part: SavedPart) -> Instrument | None:
    """By the printed name, unless the file's own name for the instrument says more of the same."""
    printed, inner = match_name(part.name), match_name(part.instrument_name)
    name, match = part.name, printed
    if printed is None or (inner and not printed.keyed and _narrows(inner, printed)):
        name, match = part.instrument_name, inner
    # A key in the name is what the file is checked against, so the file's transposition must not overrule it.
    keyed = match is not None and match.keyed and len(match.instruments) == 1
    found = identify_instrument(name, part.sound, part.program, None if keyed else part.transposition)
    return found or (instrument_of_sound("drum.group") if part.has_kit else None)


def _narrows(inner: Match, printed: Match) -> bool:
    """As "horn in E" does "Corni", and "bass trombone" does "Trombone 3"."""
    return len(inner.instruments) == 1 and any(
        entry.usual.family == inner.instruments[0].family and f" {entry.name} " in f" {inner.instruments[0].name} "
        for entry in printed.entries
    )


def _sound_id(part: SavedPart, instrument: Instrument) -> _Problems:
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


def _program(part: SavedPart, instrument: Instrument) -> _Problems:
    if instrument.unpitched or part.has_kit or _passes_for(part.program or 1, instrument):
        return
    remedy = f"set program {instrument.program} for {instrument.name}"
    if part.program is None:
        yield "program", f"has no MIDI program, so MuseScore 3 plays it as a piano; {remedy}"
    else:
        heard = by_program().get(part.program)
        sound = "piano" if part.program == 1 else entry_of(heard).name if heard else "another instrument"
        yield "program", f"plays as {sound} (program {part.program}); {remedy}"


def _transposition(part: SavedPart, instrument: Instrument, *, exact: bool) -> _Problems:
    saved, meant = part.transposition.chromatic, instrument.transposition.chromatic
    # An octave may be in the clef instead, and then the range tells.
    if instrument.unpitched or (saved - meant) % 12 == 0:
        return
    # Brass bands write their low brass in the treble clef, transposed.
    if not exact and saved and not meant and instrument.family == "brass":
        return
    if saved:
        yield "transposition", f"transposes by {saved:+} semitones, and {instrument.name} by {meant:+}; correct one"
    else:
        yield (
            "transposition",
            f"does not transpose, and {instrument.name} does by {meant:+} semitones; "
            "set that, unless the score is at concert pitch",
        )


def _range(part: SavedPart, instrument: Instrument) -> _Problems:
    if instrument.range is None:
        return
    low, high = instrument.range
    for side, limit, sign in (("below", low, -1), ("above", high, 1)):
        outside = [(bar, pitch) for bar, pitch in part.pitches if sign * (pitch - limit) > RANGE_TOLERANCE_SEMITONES]
        if outside:
            furthest = sign * max(sign * pitch for _, pitch in outside)
            yield (
                "range",
                f"sounds {pitch_name(furthest)}, {side} the range of {instrument.name} ({pitch_name(low)} to "
                f"{pitch_name(high)}), in {_bars([bar for bar, _ in outside])}; check the clef, octave and instrument",
            )


def _kit(part: SavedPart, instrument: Instrument) -> _Problems:
    if instrument.unpitched and not part.has_kit:
        yield "kit", f"has no drum map, so {instrument.name} plays as pitched notes; write unpitched notes with a kit"
    elif part.has_kit and not instrument.unpitched:
        yield "kit", f"has a drum map, and {instrument.name} is pitched; write pitched notes"
    elif part.silent_bars:
        yield "kit", f"has notes that are not in its drum map, in {_bars(part.silent_bars)}; add them to the kit"


def _techniques(part: SavedPart, instrument: Instrument) -> _Problems:
    others = dict(instrument.techniques)
    if idle := [(bar, text) for bar, text in part.idle_texts if channel_for(text, instrument) in others]:
        words = " ".join(idle[0][1].split())[:40]
        yield (
            "technique",
            f'"{words}" does not change the sound, in {_bars([bar for bar, _ in idle])}; import and build the score',
        )


def _wordless_voice(part: SavedPart, instrument: Instrument) -> _Problems:
    if (other := _BASSO_AND_ALTO.get(instrument.name)) and part.pitches and not part.has_lyrics:
        yield (
            "unknown",
            f'is a singer with no words, among violins; if it is the {other}, name the instrument "{other}"',
        )


def _bars(numbers: list[int]) -> str:
    bars = sorted(set(numbers))
    more = f" and {len(bars) - MAX_BARS_LISTED} more" if len(bars) > MAX_BARS_LISTED else ""
    return f"{plural(len(bars), 'bar')} {format_ranges(bars[:MAX_BARS_LISTED])}{more}"
