"""A direction as an element of a voice, and a line as the body of a spanner."""

from html import escape

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.musicxml.markup import DOUBT_LABELS, doubt_text, usual_side
from scorewright.core.musicxml.writing.directions import DOUBT_COLOUR
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.diagrams import parse_diagram
from scorewright.core.notation.figures import parse_figures
from scorewright.core.notation.marks import LONE_PEDAL, MARKS, OCTAVE_SHIFTS, Mark
from scorewright.core.notation.pitch import SIGN_FOR_ALTER
from scorewright.core.notation.signs import Clef, Key, Metre, parse_clef, parse_key
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.notation.time import QUARTER, Ticks, format_wholes
from scorewright.core.rules.boundaries import clefs_by_bar
from scorewright.core.rules.frets_and_drums import sounding_capo
from scorewright.core.score.model import Bar, Direction, Score, StaffBar
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.harmony import write_chord_symbol, write_diagram
from scorewright.editor.mscx.elements.keys import MAX_SHOWN_FIFTHS, printable
from scorewright.editor.mscx.elements.techniques import channel_for, set_capo, switch_channel
from scorewright.editor.mscx.elements.walk import DIVISION, Element, add, fill, make
from scorewright.editor.mscx.reading.context import StaffContext

_PLAIN_CLEFS = {"F": "F", "C": "C3"}
_METRE_SYMBOLS = {"common": 1, "cut": 2}
_TREBLE_MIDDLE = parse_clef("treble").middle_step
_KEY_SIGN_WIDTH_SP = 1.4
_FIGURE_HEIGHT_SP, _FIGURES_CLEARANCE_SP = 1.7, 1.5
_DOUBT_SIZE_PT = 8


def write_direction(direction: Direction, score: Score, bar: Bar, context: StaffContext) -> Element:
    """A clef or a key that MuseScore lacks is written as nearly as can be."""
    onset, mark = direction
    if mark.name == "clef":
        name = nearest_clef(parse_clef(mark.value))
        return make("Clef", concertClefType=name, transposingClefType=name)
    if mark.name == "key":
        clefs = clefs_by_bar(score, context.part, context.staff)[bar.number - 1] if parse_key(mark.value).custom else []
        return _key(parse_key(mark.value), [clef for time, clef in clefs if time <= onset], context)
    if mark.name == "diagram":
        return write_diagram(parse_diagram(mark.value))
    if mark.name == "figures":
        return _figures(mark, _figures_length(bar.staves[context.staff], onset, bar.length), context.version)
    if MARKS[mark.name].group == "dynamics":
        if mark.name == "dyn":
            return _placed(make("Dynamic", subtype="other-dynamics", text=mark.value), mark, "below", context)
        return _placed(make("Dynamic", subtype=mark.name, velocity=names.VELOCITIES[mark.name]), mark, "below", context)
    if mark.name == "tempo":
        return _tempo(mark, bar.metre, context)
    return _chord(mark, context) if mark.name == "chord" else _words(mark, context)


def refuse_inexact_sign(mark: Mark) -> None:
    if mark.name == "clef" and parse_clef(mark.value) not in names.CLEF_NAMES:
        raise UsageError(f"MuseScore has no {mark.value} clef; use a common one")
    if mark.name == "key" and abs(parse_key(mark.value).fifths) > MAX_SHOWN_FIFTHS:
        raise UsageError(f"MuseScore has no key of more than {MAX_SHOWN_FIFTHS} sharps or flats; respell {mark.value}")


def _placed(element: Element, mark: Mark, otherwise: str, context: StaffContext) -> Element:
    side = mark.side or usual_side(mark, context.part)
    if context.is_placed_by_direction(element):
        if side != usual_side(mark, context.part):
            add(element, "direction", "up" if side == "above" else "down")
    elif side != otherwise:
        add(element, "placement", side)
    return element


def nearest_clef(clef: Clef) -> str:
    """MuseScore's name for the clef, or for the nearest that it has. Notes keep their pitches under any."""
    return (
        names.CLEF_NAMES.get(clef)
        or names.CLEF_NAMES.get(Clef(clef.sign, clef.line))
        or _PLAIN_CLEFS.get(clef.sign, "G")
    )


def _key(key: Key, clefs: list[Clef], context: StaffContext) -> Element:
    element = etree.Element("KeySig")
    if key.custom:
        _list_signs(element, key, clefs[-1], context.version)
        return element
    fifths = max(-MAX_SHOWN_FIFTHS, min(key.fifths, MAX_SHOWN_FIFTHS))
    concert = printable(fifths + context.transposition.fifths)
    shown = concert if context.shows_concert_keys else fifths
    if context.version >= 4.1:
        return fill(element, concertKey=concert, actualKey=shown, mode=key.mode or None)
    return fill(element, accidental=shown, mode=key.mode or None)


def _list_signs(element: Element, key: Key, clef: Clef, version: float) -> None:
    """MuseScore 3 goes by each sign's place on the staff, and 4 by its letter. A file of format 3 has both."""
    add(element, "custom", 1)
    lowering = (clef.middle_step - _TREBLE_MIDDLE + 3) % 7 - 3
    for n, (step, alter) in enumerate(key.custom):
        sign = add(element, "CustDef" if version >= 4 else "KeySym")
        add(sign, "sym", names.ACCIDENTALS[SIGN_FOR_ALTER[max(-2, min(alter, 2))]])
        if version < 4:
            below_top = lowering + ("GFEDCBA".index(step) - 1 if alter > 0 else "EDCBAGF".index(step) + 1)
            below_top += 7 if below_top < -1 else 0
            add(sign, "pos", x=f"{n * _KEY_SIGN_WIDTH_SP:g}", y=f"{below_top / 2:g}")
        add(sign, "def").set("degree", str("CDEFGAB".index(step)))


def write_metre(metre: Metre) -> Element:
    """The `<TimeSig>` of a metre that has one term."""
    ((counts, unit),) = metre.terms
    signature = make("TimeSig", subtype=_METRE_SYMBOLS.get(metre.symbol))
    if metre.hidden:
        add(signature, "visible", 0)
    fill(signature, sigN=sum(counts), sigD=unit)
    if len(counts) > 1:
        fill(signature, textN="+".join(map(str, counts)), textD=unit)
    return signature


def _chord(mark: Mark, context: StaffContext) -> Element:
    fifths = context.transposition.fifths if context.shows_concert_keys else 0
    element = write_chord_symbol(parse_chord(mark.value), context.version, fifths)
    return _placed(element, mark, "above", context)


def _figures_length(staff_bar: StaffBar, onset: Ticks, bar_length: Ticks) -> Ticks:
    """The time to the next figures, or to the end of the note that these stand under."""
    ends = [later for later, mark in staff_bar.directions if mark.name == "figures"]
    ends += [event.end for events in staff_bar.voices[:1] for event in events]
    return min((end for end in ends if end > onset), default=bar_length) - onset


def _figures(mark: Mark, length: Ticks, version: float) -> Element:
    element, figures = etree.Element("FiguredBass"), parse_figures(mark.value)
    # Above the staff, figures that fill their whole length would be stacked to keep clear of one another.
    if mark.side != "above" or any(figure.extends for figure in figures):
        # MuseScore 3.2 writes a fraction here, but reads only a count of its ticks.
        add(element, "ticks", round(length * DIVISION / QUARTER) if version < 3.02 else format_wholes(length))
    for figure in figures:
        item = add(element, "FiguredBassItem")
        if any(figure.brackets):
            codes = [names.FIGURE_BRACKETS.get(bracket, "0") for bracket in (*figure.brackets, "")]
            add(item, "brackets").attrib.update({f"b{n}": code for n, code in enumerate(codes)})
        prefix, suffix = names.FIGURE_SIGNS.get(figure.before), names.FIGURE_SIGNS.get(figure.after)
        fill(item, prefix=prefix, digit=figure.number or None, suffix=suffix)
        if figure.extends:
            add(item, "continuationLine", 2)
    if mark.side == "above":
        add(element, "placement", "above")
        rise = names.FIGURES_DROP_SP + _FIGURES_CLEARANCE_SP + _FIGURE_HEIGHT_SP * len(figures)
        add(element, "offset", x="0", y=f"{-rise:g}")
    return element


def _tempo(mark: Mark, metre: Metre, context: StaffContext) -> Element:
    tempo = parse_tempo(mark.value, metre)
    if tempo.quarters_per_minute is None:
        words = _words(mark, context)
        if context.staff == 0:
            _make_system_tempo(words, context.version)
        return words
    element = make("Tempo", tempo=round(tempo.quarters_per_minute / 60, 6))
    if not tempo.words and not tempo.value:
        add(element, "visible", 0)
        tempo = parse_tempo(f"4={tempo.quarters_per_minute:g}")
    add(element, "followText", int(bool(tempo.value)))
    opening, closing = ("(", ")") if tempo.in_brackets else ("", "")
    text = add(element, "text", tempo.before + opening)
    if tempo.value in names.METRONOME_NOTES:
        for symbol in (f"metNote{names.METRONOME_NOTES[tempo.value]}", *["metAugmentationDot"] * tempo.dots):
            add(text, "sym", symbol)
        text[-1].tail = f" = {tempo.per_minute}{closing}{tempo.after}"
    return _placed(element, mark, "above", context)


def _make_system_tempo(staff_text: Element, version: float) -> None:
    """A tempo with no pace: it looks like any other and is in every part, but leaves the speed alone."""
    staff_text.tag = "SystemText"
    add(staff_text, "style", "tempo" if version >= 4 else "Tempo", at=0)


def _words(mark: Mark, context: StaffContext) -> Element:
    element = etree.Element("RehearsalMark" if mark.name == "rehearsal" else "StaffText")
    if channel := mark.name in ("text", "tech") and channel_for(mark.value, context.part.instrument):
        switch_channel(element, channel, context.version)
    if capo := mark.name in ("text", "tech") and sounding_capo(context.part, mark.value):
        set_capo(element, capo, context.version)
    if mark.name in DOUBT_LABELS:
        colour = dict(zip("rgba", map(str, bytes.fromhex(f"{DOUBT_COLOUR[1:]}FF")), strict=True))
        add(element, "color").attrib.update(colour)
        add(element, "size", _DOUBT_SIZE_PT)
    text = add(_placed(element, mark, "above", context), "text")
    style = {"text": "i", "tempo": "b"}.get(mark.name)
    (add(text, style) if style else text).text = doubt_text(mark) if mark.name in DOUBT_LABELS else mark.value
    return element


def write_line(mark: Mark, context: StaffContext) -> Element:
    if mark.name in ("<", ">"):
        return _placed(make("HairPin", subtype="<>".index(mark.name)), mark, "below", context)
    if mark.name in OCTAVE_SHIFTS:
        return _placed(make("Ottava", subtype=mark.name), mark, usual_side(mark, context.part), context)
    if mark.name == "ped":
        return _placed(_pedal(mark, context), mark, "below", context)
    body = etree.Element("TextLine")
    if mark.name != "dashes":
        add(body, "endHookType", 1)
    if mark.value:
        # MuseScore reads it as markup.
        add(body, "beginText", escape(mark.value, quote=False))
    if mark.name == "dashes":
        add(body, "lineStyle", "dashed" if context.version >= 4 else 2)
    return _placed(body, mark, "above", context)


def _pedal(mark: Mark, context: StaffContext) -> Element:
    """Where only signs are printed it is still a line, unseen, because only those are played."""
    body = make("Pedal", beginText="<sym>keyboardPedalPed</sym>")
    if mark.value == LONE_PEDAL:
        add(body, "lineVisible", 0)
        add(body, "continueText")
        add(body, "endText")
    elif context.part.pedal_signs:
        fill(body, lineVisible=0, endText="<sym>keyboardPedalUp</sym>")
        # Clear of a Ped. on the next note.
        add(body, "endTextOffset", x="-0.7", y="0")
    else:
        add(body, "endHookType", 1)
    return body
