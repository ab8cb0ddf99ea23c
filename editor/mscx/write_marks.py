"""A direction as an element of a voice, and a line as the body of a spanner."""

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.musicxml.markup import DOUBT_LABELS, doubt_text
from scorewright.core.musicxml.write_directions import DOUBT_COLOUR, usual_side
from scorewright.core.score.harmony import parse_chord, parse_figures
from scorewright.core.score.marks import MARKS, OCTAVE_SHIFTS, Mark
from scorewright.core.score.signs import parse_clef, parse_key
from scorewright.core.score.tempo import parse_tempo
from scorewright.core.score.time import Ticks, format_wholes
from scorewright.editor.mscx import names
from scorewright.editor.mscx.context import StaffContext
from scorewright.editor.mscx.spelling import fifths_to_concert, spelling_of, within
from scorewright.editor.mscx.walk import Element, add
from scorewright.editor.techniques import channel_for

_VOICES = 4


def write_mark(mark: Mark, context: StaffContext, length: Ticks) -> Element:
    """`length` is how long the note under it lasts, which a figure needs."""
    if MARKS[mark.name].group == "dynamics":
        element = etree.Element("Dynamic")
        add(element, "subtype", "other-dynamics" if mark.name == "dyn" else mark.name)
        add(element, *(("text", mark.value) if mark.name == "dyn" else ("velocity", names.VELOCITIES[mark.name])))
        return _placed(element, mark, "below", context)
    if mark.name == "instrument":
        raise UsageError(
            "!instrument can be built from a plan, but not written into a file; make the change in MuseScore"
        )
    if mark.name == "figures":
        return _figures(mark.value, length)
    writers = {"clef": _clef, "key": _key, "chord": _chord, "tempo": _tempo}
    return writers.get(mark.name, _words)(mark, context)


def _placed(element: Element, mark: Mark, otherwise: str, context: StaffContext) -> Element:
    if (side := mark.side or usual_side(mark, context.part)) != otherwise:
        add(element, "placement", side)
    return element


def _clef(mark: Mark, _context: StaffContext) -> Element:
    if (name := names.CLEF_NAMES.get(parse_clef(mark.value))) is None:
        raise UsageError(f"MuseScore has no {mark.value} clef; use a common one")
    element = etree.Element("Clef")
    add(element, "concertClefType", name)
    add(element, "transposingClefType", name)
    return element


def _key(mark: Mark, context: StaffContext) -> Element:
    key = parse_key(mark.value)
    if key.custom or abs(key.fifths) > 7:
        raise UsageError(
            f"the key {mark.value} can be built from a plan, but not written into a file; set it in MuseScore"
        )
    element = etree.Element("KeySig")
    concert = within(key.fifths + fifths_to_concert(context.transposition), -7, 7)
    if context.version >= 4.1:
        add(element, "concertKey", concert)
        add(element, "actualKey", key.fifths)
    else:
        add(element, "accidental", concert if context.shows_concert_keys else key.fifths)
    if key.mode:
        add(element, "mode", key.mode)
    return element


def _chord(mark: Mark, context: StaffContext) -> Element:
    chord, element = parse_chord(mark.value), etree.Element("Harmony")
    is_nested = context.version >= 4.6
    info = add(element, "harmonyInfo") if is_nested else element
    shift = fifths_to_concert(context.transposition) * context.shows_concert_keys
    if chord.kind != "none":
        add(info, "root", spelling_of(*chord.root) + shift)
    add(info, "name", chord.text)
    if chord.bass:
        add(info, "bass" if is_nested else "base", spelling_of(*chord.bass) + shift)
    return element


def _figures(value: str, length: Ticks) -> Element:
    element = etree.Element("FiguredBass")
    add(element, "ticks", format_wholes(length))
    for before, figure, after, extends in parse_figures(value):
        item = add(element, "FiguredBassItem")
        given = {"prefix": names.FIGURE_SIGNS.get(before), "digit": figure, "suffix": names.FIGURE_SIGNS.get(after)}
        for tag, text in (given | {"continuationLine": "2" * bool(extends)}).items():
            if text:
                add(item, tag, text)
    return element


def _tempo(mark: Mark, context: StaffContext) -> Element:
    tempo = parse_tempo(mark.value)
    if tempo.quarters_per_minute is None:
        words = _words(mark, context)
        if context.staff == 0:
            make_system_tempo(words, context.version)
        return words
    element = etree.Element("Tempo")
    add(element, "tempo", round(tempo.quarters_per_minute / 60, 6))
    if not tempo.words and not tempo.value:
        add(element, "visible", 0)
        tempo = parse_tempo(f"4={tempo.quarters_per_minute:g}")
    add(element, "followText", int(bool(tempo.value)))
    text = add(element, "text", tempo.words + " " * bool(tempo.words and tempo.value) + "(" * tempo.in_brackets)
    if tempo.value in names.METRONOME_NOTES:
        for symbol in (f"metNote{names.METRONOME_NOTES[tempo.value]}", *["metAugmentationDot"] * tempo.dots):
            add(text, "sym", symbol)
        text[-1].tail = f" = {tempo.per_minute}" + ")" * tempo.in_brackets
    return element


def make_system_tempo(staff_text: Element, version: float) -> None:
    """A tempo with no pace: it looks like any other and is in every part, but leaves the speed alone."""
    staff_text.tag = "SystemText"
    add(staff_text, "style", "tempo" if version >= 4 else "Tempo", at=0)


def _words(mark: Mark, context: StaffContext) -> Element:
    element = etree.Element("RehearsalMark" if mark.name == "rehearsal" else "StaffText")
    if channel := mark.name in ("text", "tech") and channel_for(mark.value, context.part.instrument):
        for voice in range(_VOICES):
            add(element, "channelSwitch").attrib.update({"voice": str(voice), "name": channel})
    if mark.name in DOUBT_LABELS:
        colour = dict(zip("rgba", map(str, bytes.fromhex(f"{DOUBT_COLOUR[1:]}FF")), strict=True))
        add(element, "color").attrib.update(colour)
    text = add(_placed(element, mark, "above", context), "text")
    style = {"text": "i", "tempo": "b"}.get(mark.name)
    (add(text, style) if style else text).text = doubt_text(mark) if mark.name in DOUBT_LABELS else mark.value
    return element


def write_line(mark: Mark, context: StaffContext) -> Element:
    if mark.name in ("<", ">"):
        add(body := etree.Element("HairPin"), "subtype", "<>".index(mark.name))
        return _placed(body, mark, "below", context)
    if mark.name in OCTAVE_SHIFTS:
        add(body := etree.Element("Ottava"), "subtype", mark.name)
        return body
    body = etree.Element("Pedal" if mark.name == "ped" else "TextLine")
    if mark.name != "dashes":
        add(body, "endHookType", 1)
    if words := "<sym>keyboardPedalPed</sym>" if mark.name == "ped" else mark.value:
        add(body, "beginText", words)
    if mark.name == "dashes":
        add(body, "lineStyle", "dashed" if context.version >= 4 else 2)
    return body if mark.name == "ped" else _placed(body, mark, "above", context)
