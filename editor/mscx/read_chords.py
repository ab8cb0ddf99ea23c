"""One `<Chord>` or `<Rest>` as an event."""

from collections.abc import Iterator
from functools import cache

from scorewright.core.musicxml.losses import Lose
from scorewright.core.musicxml.markup import VALUE_OF_TYPE
from scorewright.core.score.marks import MARKS, Mark
from scorewright.core.score.model import Event, Grace, Lyric, Note
from scorewright.core.score.pitch import ACCIDENTALS, parse_pitch
from scorewright.editor.mscx import names
from scorewright.editor.mscx.context import StaffContext, words_of
from scorewright.editor.mscx.spelling import fifths_to_concert, within, written_pitch
from scorewright.editor.mscx.walk import GRACE_TAGS, Element, Timed, fields

TREMOLO_TAGS = ("Tremolo", "TremoloSingleChord", "TremoloTwoChord")
STROKES = {"8": 1, "16": 2, "32": 3, "64": 4}
# Children that are notation of their own. Any other is a setting of the chord or note.
_UNREAD = ("Symbol", "Image", "Bend", "Text", "TremoloBar", "StretchedBend", "Tapping")
_HEADS, _SIGNS = names.inverse(names.NOTEHEADS), names.inverse(names.ACCIDENTALS)
_ENCLOSURES, _CHORD_LINES = names.inverse(names.ACCIDENTAL_BRACKETS), names.inverse(names.CHORD_LINES)
_ARPEGGIOS = names.inverse(names.ARPEGGIOS) | {"4": "up", "5": "down"}


def read_event(item: Timed, context: StaffContext, lose: Lose) -> Event:
    element = item.element
    own = fields(element)
    value = VALUE_OF_TYPE.get(own.get("durationType", ""), "")
    event = Event(item.onset, item.length, value, int(own.get("dots", 0)) if value else 0, grace=_grace(own))
    home = context.staff - context.part.first_staff + 1
    staff = min(max(home + int(own.get("staffMove", 0)), 1), len(context.part.clefs))
    for child in element:
        if child.tag == "Note":
            event.notes.append(_read_note(child, context, lose))
            event.notes[-1].staff = 0 if staff == home else staff
        elif child.tag == "Lyrics":
            event.lyrics += tuple(_read_lyric(child))
        elif len(child):
            event.marks += _read_marks(child, context, lose)
    event.marks += _looks(own, event, "" if staff == home else str(staff))
    if "small" in own and event.notes and all(note.findtext("play") == "0" for note in element.iterchildren("Note")):
        event.cue = True
    elif "small" in own and not event.grace:
        event.marks.append(Mark("small"))
    return event


def _grace(own: dict[str, str]) -> Grace:
    tag = next((tag for tag in GRACE_TAGS if tag in own), "")
    return "" if not tag else "after" if tag.endswith("after") else "slash" if tag == "acciaccatura" else "grace"


def _looks(own: dict[str, str], event: Event, other_staff: str) -> Iterator[Mark]:
    if own.get("noStem") == "1":
        yield Mark("stem", "none")
    elif own.get("StemDirection") in ("up", "down"):
        yield Mark("stem", own["StemDirection"])
    if not event.notes and own.get("visible") == "0":
        yield Mark("hidden")
    elif not event.notes and other_staff:
        yield Mark("staff", other_staff)


@cache
def _marks_by_symbol(is_old: bool) -> dict[str, tuple[str, ...]]:
    table = names.OLD_ARTICULATIONS if is_old else names.ARTICULATIONS
    plain = {symbol: (name,) for name, symbols in table.items() for symbol in symbols}
    return {**plain, **names.COMBINED_ARTICULATIONS}


def _read_marks(element: Element, context: StaffContext, lose: Lose) -> list[Mark]:
    subtype = element.findtext("subtype", "")
    if element.tag in ("Articulation", "Ornament"):
        if found := _marks_by_symbol(context.version < 3.02).get(subtype.replace("Below", "Above")):
            return [Mark(name) for name in found]
    elif element.tag == "Arpeggio":
        if subtype in _ARPEGGIOS:
            return [Mark("arp", _ARPEGGIOS[subtype])]
    elif element.tag in TREMOLO_TAGS:
        if subtype[1:] in STROKES:
            return [Mark("trem", str(STROKES[subtype[1:]]))] * subtype.startswith("r")
    elif element.tag == "ChordLine":
        return [Mark(_CHORD_LINES.get(subtype, "fall"))]
    elif element.tag not in _UNREAD:
        return []
    lose(f"the {element.tag!s} {subtype or element.findtext('name', '')}".strip())
    return []


def _read_lyric(element: Element) -> Iterator[Lyric]:
    words = " ".join(words_of(element.find("text")).split()).replace("\ue551", "‿")
    if syllables := tuple(filter(None, map(str.strip, words.split("‿")))):
        hyphen = element.findtext("syllabic") in ("begin", "middle")
        extends = not hyphen and int(element.findtext("ticks") or 0) > 1
        yield Lyric(int(element.findtext("no") or 0) + 1, syllables, hyphen, extends)


def _read_note(element: Element, context: StaffContext, lose: Lose) -> Note:
    own = fields(element)
    note = _pitch(own, context, lose)
    if len(own) == 2:
        return note
    if (accidental := element.find("Accidental")) is not None and not note.drum:
        _read_accidental(accidental, note, lose)
    if context.is_tablature and "string" in own and "fret" in own and 0 <= int(own["fret"]) <= 36:
        note.marks += [Mark("string", str(int(own["string"]) + 1)), Mark("fret", own["fret"])]
    if (head := own.get("head", "normal")) not in _HEADS:
        lose(f"the notehead {head}")
    elif head != "normal" and not note.drum:
        note.marks.append(Mark("head", _HEADS[head]))
    note.marks += [Mark("hidden")] * (own.get("visible") == "0") + [Mark("lv")] * ("LaissezVib" in own)
    for child in element.iterchildren("Fingering", *_UNREAD):
        if mark := _note_mark(child):
            note.marks += [mark] * (mark not in note.marks or mark.name == "finger")
        else:
            lose(f"the {child.tag!s} {child.findtext('name', '')}".strip())
    return note


def _pitch(own: dict[str, str], context: StaffContext, lose: Lose) -> Note:
    pitch, kit = int(own["pitch"]), context.part.instrument.kit
    if kit:
        if (drum := next((drum for drum in kit if drum.key == pitch), None)) is None:
            lose(f"the drum {pitch}, which is not in its kit")
            drum = kit[0]
        step, _, octave = parse_pitch(drum.position)
        return Note(
            step, octave, drum=drum, marks=[Mark("head", drum.head.replace(" ", "-"))] * (drum.head != "normal")
        )
    concert = int(own.get("tpc", 14 + (7 * pitch + 5) % 12 - 5))
    spelling = int(own["tpc2"]) if "tpc2" in own else within(concert - fifths_to_concert(context.transposition), -8, 40)
    step, alter, octave = written_pitch(pitch, spelling, context.transposition)
    return Note(step, octave, alter)


def _read_accidental(element: Element, note: Note, lose: Lose) -> None:
    if (sign := _SIGNS.get(element.findtext("subtype", ""))) is None:
        lose(f"the {element.findtext('subtype')}")
    # Any other is MuseScore's own doing, and may be out of date until it next lays the score out.
    elif (alter := ACCIDENTALS[sign][0]) % 1 or (alter == note.alter and element.findtext("role") == "1"):
        note.accidental, note.alter = sign, alter
        note.enclosure = _ENCLOSURES.get(element.findtext("bracket", ""), "")


def _note_mark(element: Element) -> Mark | None:
    if element.tag != "Fingering":
        return Mark("paren") if element.findtext("name", "").startswith("noteheadParenthesis") else None
    style, text = element.findtext("style"), words_of(element.find("text"))
    name = next((name for name, styles in names.FINGERINGS.items() if style in styles), "finger")
    return Mark(name, text) if text and text in (MARKS[name].choices or [text]) else None
