"""What a saved MuseScore or MusicXML file says about each part's instrument."""

from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from scorewright.core.errors import InputError
from scorewright.core.instruments.catalogue import midi_number
from scorewright.core.instruments.instrument import Transposition
from scorewright.editor.mscx.elements.techniques import TEXT_TAGS
from scorewright.editor.mscx.elements.walk import plain_text
from scorewright.editor.mscx.file import ScoreFile, is_old_format, parts_with_staves


@dataclass
class SavedPart:
    name: str
    instrument_name: str
    sound: str
    # From 1; None where the file gives none.
    program: int | None
    transposition: Transposition
    has_kit: bool
    has_lyrics: bool = False
    # Bar and sounding MIDI pitch, up to any change of instrument.
    pitches: list[tuple[int, int]] = field(default_factory=list)
    # Bars with a percussion note that no sound belongs to.
    silent_bars: list[int] = field(default_factory=list)
    # Bar and words of each staff text that switches to no channel. MuseScore files only.
    idle_texts: list[tuple[int, str]] = field(default_factory=list)


def read_parts(root: etree._Element) -> list[SavedPart]:
    if root.tag == "museScore":
        return [_musescore_part(part, staves) for part, staves in parts_with_staves(root)]
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError("not a MuseScore or MusicXML score; name an .mscz, .musicxml or .mxl file")
    bars: dict[str | None, list[etree._Element]] = {}
    for part in root.iterfind("part"):
        bars[part.get("id")] = part.findall("measure")
    for bar in root.iterfind("measure/part"):
        bars.setdefault(bar.get("id"), []).append(bar)
    return [_musicxml_part(part, bars.get(part.get("id"), [])) for part in root.iterfind("part-list/score-part")]


def read_parts_of(root: etree._Element, path: Path) -> list[SavedPart]:
    """As `read_parts`, for a file that the user named."""
    # MuseScore 1 has its parts elsewhere, and says little of them.
    if is_old_format(root) and root.find("Score") is None:
        ScoreFile(root, str(path)).check_format()
    try:
        parts = read_parts(root)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not parts:
        raise InputError(f"{path}: the score has no parts; save or export it again")
    return parts


def _musescore_part(element: etree._Element, staves: list[etree._Element]) -> SavedPart:
    program = element.find("Instrument/Channel/program")
    part = SavedPart(
        name=plain_text(element.find("Instrument/longName")).strip() or element.findtext("trackName", "").strip(),
        instrument_name=element.findtext("Instrument/trackName", "").strip(),
        sound=element.findtext("Instrument/instrumentId", "").strip(),
        program=1 + max(0, 0 if program is None else _number(program.get("value"))),
        transposition=Transposition(
            _number(element.findtext("Instrument/transposeDiatonic")),
            _number(element.findtext("Instrument/transposeChromatic")),
        ),
        has_kit=element.findtext("Instrument/useDrumset") == "1",
        has_lyrics=any(staff.find(".//Lyrics") is not None for staff in staves),
    )
    channels = {channel.get("name") for channel in element.iterfind("Instrument/Channel")}
    drums = {_number(drum.get("pitch")) for drum in element.iterfind("Instrument/Drum")}
    for staff in staves:
        for number, bar in enumerate(staff.iterfind("Measure"), 1):
            if bar.find(".//InstrumentChange") is not None:
                break
            pitches = [_number(note.findtext("pitch")) for note in bar.iter("Note") if note.findtext("play") != "0"]
            if not part.has_kit:
                part.pitches += [(number, pitch) for pitch in pitches]
            elif drums and not drums.issuperset(pitches):
                part.silent_bars.append(number)
            part.idle_texts += [
                (number, plain_text(text.find("text")))
                for text in bar.iter(*TEXT_TAGS)
                if text.tag != "PlayTechAnnotation"
                and not any(switch.get("name") in channels for switch in text.iterfind("channelSwitch"))
            ]
    return part


def _musicxml_part(element: etree._Element, bars: list[etree._Element]) -> SavedPart:
    drums = {each.get("id") for each in element.iterfind("midi-instrument") if each.find("midi-unpitched") is not None}
    part = SavedPart(
        name=element.findtext("part-name", "").strip(),
        instrument_name=element.findtext("score-instrument/instrument-name", "").strip(),
        sound=element.findtext("score-instrument/instrument-sound", "").strip(),
        program=_number(element.findtext("midi-instrument/midi-program")) or None,
        transposition=_transposition(bars[0].find("attributes/transpose") if bars else None),
        has_kit=bool(drums),
        has_lyrics=any(bar.find("note/lyric") is not None for bar in bars),
    )
    shift = 0
    for number, bar in enumerate(bars, 1):
        for item in bar.iter("transpose", "note"):
            if item.tag == "transpose":
                shift = _transposition(item).chromatic
            elif item.find("unpitched") is not None:
                played = item.find("instrument")
                if not drums or (played is not None and played.get("id") not in drums):
                    part.silent_bars.append(number)
            elif (pitch := item.find("pitch")) is not None and item.find("cue") is None and not drums:
                part.pitches.append((number, _written_pitch(pitch) + shift))
    return part


def _written_pitch(pitch: etree._Element) -> int:
    step = pitch.findtext("step", "").strip()
    if step not in tuple("ABCDEFG"):
        raise InputError(f"line {pitch.sourceline} has the note name {step[:20]!r}; export the score again")
    return midi_number(f"{step}0") + 12 * _number(pitch.findtext("octave")) + _number(pitch.findtext("alter"))


def _transposition(element: etree._Element | None) -> Transposition:
    if element is None:
        return Transposition()
    octaves = _number(element.findtext("octave-change"))
    return Transposition(
        _number(element.findtext("diatonic")) + 7 * octaves, _number(element.findtext("chromatic")) + 12 * octaves
    )


def _number(text: str | None) -> int:
    try:
        return round(float(text)) if text and text.strip() else 0
    except (ValueError, OverflowError):
        raise InputError(f"has {str(text).strip()[:20]!r} where a number belongs; export the score again") from None
