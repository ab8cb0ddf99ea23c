"""What a MuseScore or MusicXML file states of each part's instrument, before our readers fill the gaps."""

from dataclasses import dataclass

from scorewright.core.errors import InputError
from scorewright.core.instruments.instrument import Transposition
from scorewright.core.musicxml.reading.fields import integer, words
from scorewright.core.musicxml.reading.parts import read_transposition
from scorewright.editor.mscx.elements.staves import part_name, transposition_of
from scorewright.editor.mscx.elements.techniques import TEXT_TAGS
from scorewright.editor.mscx.elements.walk import Element, measures_of, plain_text
from scorewright.editor.mscx.file import ScoreFile, is_old_format, parts_with_staves


@dataclass(frozen=True)
class StatedPart:
    name: str
    instrument_name: str
    sound: str
    # From 1; None where the file gives none.
    program: int | None
    transposition: Transposition
    has_kit: bool
    # The MIDI keys of its drum map.
    drum_keys: frozenset[int]
    # Bar and words of each staff text that switches to no channel. MuseScore files only.
    idle_texts: tuple[tuple[int, str], ...] = ()


def stated_parts(file: ScoreFile) -> list[StatedPart]:
    """Each part that has bars, from a MuseScore or MusicXML file."""
    root = file.root
    if root.tag not in ("museScore", "score-partwise", "score-timewise"):
        raise InputError(f"{file.name}: not a MuseScore or MusicXML score; name an .mscz, .musicxml or .mxl file")
    # MuseScore 1 has its parts elsewhere, and says little of them.
    if is_old_format(root) and root.find("Score") is None:
        file.check_format()
    entries = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    try:
        parts = [_musescore_part(part, staves) for part, staves in parts_with_staves(root)]
        for body in root.xpath("part[measure] | measure[1]/part"):
            entry = entries.get(body.get("id", next(iter(entries), None)), root.makeelement("score-part"))
            parts.append(_musicxml_part(entry, body))
    except ValueError as error:
        raise InputError(f"{file.name}: is damaged ({error}); save or export the score again") from None
    if not parts:
        raise InputError(f"{file.name}: the score has no parts; save or export it again")
    return parts


def _musescore_part(part: Element, staves: list[Element]) -> StatedPart:
    instrument = next(part.iterchildren("Instrument"), part)
    channels = set(instrument.xpath("Channel/@name"))
    return StatedPart(
        name=part_name(part),
        instrument_name=words(instrument, "trackName"),
        sound=words(instrument, "instrumentId"),
        program=1 + max(0, int(instrument.xpath("string(Channel/program/@value)") or 0)),
        transposition=transposition_of(instrument),
        has_kit=words(instrument, "useDrumset") == "1",
        drum_keys=frozenset(map(int, instrument.xpath("Drum/@pitch"))),
        idle_texts=tuple(
            (bar, plain_text(text.find("text")))
            for staff in staves
            for bar, measure in enumerate(measures_of(staff), 1)
            for text in measure.iter(*TEXT_TAGS)
            if text.tag != "PlayTechAnnotation" and channels.isdisjoint(text.xpath("channelSwitch/@name"))
        ),
    )


def _musicxml_part(entry: Element, body: Element) -> StatedPart:
    drums = frozenset(integer(key, ".") - 1 for key in entry.iterfind("midi-instrument/midi-unpitched"))
    transpose = body.xpath("measure[1]/attributes/transpose | attributes/transpose")
    return StatedPart(
        name=words(entry, "part-name"),
        instrument_name=words(entry, "score-instrument/instrument-name"),
        sound=words(entry, "score-instrument/instrument-sound"),
        program=integer(entry, "midi-instrument/midi-program") or None,
        transposition=read_transposition(transpose[0] if transpose else None),
        has_kit=bool(drums),
        drum_keys=drums,
    )
