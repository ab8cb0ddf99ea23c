"""The elements of a voice that are not notes: signs, dynamics, words and chord symbols."""

import re
from contextlib import suppress

from scorewright.core.musicxml.markup import number, read_doubt, usual_side
from scorewright.core.notation.figures import Figure
from scorewright.core.notation.marks import MARKS, Mark
from scorewright.core.notation.signs import MODES, Clef, Key, Metre, parse_metre
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.rules.instrument_changes import change_to
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.harmony import read_chord_symbol, read_diagram
from scorewright.editor.mscx.elements.keys import printable, shown_key
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.reading.context import StaffContext, words_of
from scorewright.editor.mscx.reading.unread import Lose

_FIGURE_SIGNS = names.inverse(names.FIGURE_SIGNS)
_FIGURE_BRACKETS = names.inverse(names.FIGURE_BRACKETS)
_KEY_SIGNS = names.inverse(names.ACCIDENTALS)
_LEVELS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")
_WORD_TAGS = ("StaffText", "SystemText", "Expression", "PlayTechAnnotation", "Capo")


def read_mark(element: Element, context: StaffContext, clef_in_force: Clef, metre: Metre) -> Mark | None:
    """The element as a direction's mark; None if the model cannot hold it."""
    tag = element.tag
    if tag == "Clef":
        clef = names.CLEFS.get(element.findtext("transposingClefType") or element.findtext("subtype") or "")
        return Mark("clef", str(clef)) if clef else None
    if tag == "KeySig":
        return _key(element, context, clef_in_force)
    if tag == "InstrumentChange":
        program = next(
            (int(found.get("value", 0)) + 1 for found in element.iterfind("Instrument/Channel/program")), None
        )
        return change_to(context.part.instrument, element.findtext(".//instrumentId"), program, context.transposition)
    if tag == "Harmony":
        return _chord(element, context)
    if tag == "FretDiagram":
        return Mark("diagram", str(diagram)) if (diagram := read_diagram(element)) else None
    if tag == "FiguredBass":
        return _figures(element)
    words = words_of(element.find("text"))
    if tag == "Tempo":
        return Mark("tempo", _tempo(words, element, metre))
    if tag == "SystemText" and words and element.findtext("style", "").lower() == "tempo":
        return _tempo_words(words, element, context)
    if tag == "RehearsalMark":
        return Mark("rehearsal", words) if words else None
    if tag == "Dynamic":
        name = element.findtext("subtype", "")
        is_plain = name in MARKS and MARKS[name].group == "dynamics" and words in ("", name)
        return with_side(Mark(name) if is_plain else Mark("dyn", words or name), element, "below", context)
    return _words(element, words, context) if tag in _WORD_TAGS and words else None


def check_playing(element: Element, mark: Mark, metre: Metre, lose: Lose) -> None:
    """A tempo or a dynamic may have been set to play otherwise than it reads."""
    if element.tag == "Tempo":
        with suppress(ValueError):
            shown = parse_tempo(mark.value, metre).quarters_per_minute or 0
            for pace in element.iterchildren("tempo"):
                if abs(shown - 60 * float(pace.text or 0)) > 1:
                    lose("a tempo that plays at another pace than it shows", pace)
    for velocity in element.iterchildren("velocity") if mark.name in _LEVELS else ():
        if velocity.text != str(names.VELOCITIES[mark.name]):
            lose("a dynamic's own velocity", velocity)


def with_side(mark: Mark, element: Element, otherwise: str, context: StaffContext) -> Mark:
    if context.is_placed_by_direction(element):
        automatic = usual_side(Mark("p"), context.part)
        otherwise = {"up": "above", "down": "below"}.get(element.findtext("direction", ""), automatic)
    side = element.findtext("placement") or otherwise
    return mark if side == usual_side(mark, context.part) else mark._replace(side=side)


def _words(element: Element, words: str, context: StaffContext) -> Mark:
    if doubt := read_doubt(words):
        return doubt
    is_expression = element.tag == "Expression" or element.findtext("style", "").lower() == "expression"
    is_italic = is_expression or element.findtext("italic") == "1" or element.find("text//i") is not None
    return with_side(
        Mark("text" if is_italic else "tech", words), element, "below" if is_expression else "above", context
    )


def _tempo_words(words: str, element: Element, context: StaffContext) -> Mark:
    """Words that would set a pace stay plain words, since this text sets none."""
    with suppress(ValueError):
        if parse_tempo(words).quarters_per_minute is None:
            return with_side(Mark("tempo", words), element, "above", context)
    return _words(element, words, context)


def _tempo(words: str, element: Element, metre: Metre) -> str:
    pace = 60 * float(element.findtext("tempo") or 2)
    if element.findtext("visible") == "0":
        words = ""
    try:
        tempo = parse_tempo(words, metre)
        if tempo.value or abs((tempo.quarters_per_minute or 0) - pace) < 0.1:
            return re.sub(r" ?= ?", "=", words)
    except ValueError:
        pass
    return f"{words} [4={number(min(max(round(pace, 1), 1), 4000))}]".strip()


def _unusual_key(element: Element, clef: Clef) -> Mark | None:
    """MuseScore 4 names each sign's letter, and 3 gives its place on the staff."""
    signs = []
    for sign in element.iterchildren("KeySym", "CustDef"):
        below_top = round(2 * float(next(iter(sign.xpath("pos/@y")), 0)))
        degree = int(next(iter(sign.xpath("def/@degree")), clef.middle_step + 4 - below_top))
        if (accidental := _KEY_SIGNS.get(sign.findtext("sym", ""))) is None:
            return None
        signs.append(f"{'CDEFGAB'[degree % 7]}{accidental},")
    # MuseScore 4 can add such signs to a usual key, and then counts their letters from its tonic.
    return None if shown_key(element) else Mark("key", "".join(signs))


def _key(element: Element, context: StaffContext, clef: Clef) -> Mark | None:
    if element.findtext("custom") == "1" and element.find(".//sym") is not None:
        return _unusual_key(element, clef)
    stated = element.findtext("actualKey") or element.findtext("accidental")
    fifths = int(stated or element.findtext("concertKey") or 0)
    if context.shows_concert_keys and (stated or context.version >= 4.1):
        fifths = printable(fifths - context.transposition.fifths)
    mode = element.findtext("mode", "")
    return Mark("key", str(Key(fifths, mode if mode in MODES else "")))


def _chord(element: Element, context: StaffContext) -> Mark | None:
    # It is saved as it is shown.
    chord = read_chord_symbol(element, context.transposition.fifths if context.shows_concert_keys else 0)
    return with_side(Mark("chord", chord.spelt()), element, "above", context) if chord else None


def _figures(element: Element) -> Mark | None:
    text = " ".join(filter(None, (str(_figure(item)) for item in element.iterchildren("FiguredBassItem"))))
    # MuseScore has no side for figures, only an offset.
    is_above = any(float(offset.get("y", 0)) < -names.FIGURES_DROP_SP for offset in element.iterchildren("offset"))
    return Mark("figures", text, "above" if is_above else "") if text else None


def _figure(item: Element) -> Figure:
    stated = item.find("brackets")
    brackets = ["" if stated is None else _FIGURE_BRACKETS.get(stated.get(f"b{n}", ""), "") for n in range(5)]
    return Figure(
        _FIGURE_SIGNS.get(item.findtext("prefix", ""), "").strip("/\\"),
        item.findtext("digit", "").replace("-1", ""),
        _FIGURE_SIGNS.get(item.findtext("suffix", ""), ""),
        item.findtext("continuationLine", "0") != "0",
        (*brackets[:3], brackets[3] or brackets[4]),
    )


def read_metre(element: Element) -> Metre:
    count, unit = (int(element.findtext(tag) or 4) for tag in ("sigN", "sigD"))
    terms = (shown := element.findtext("textN", "")).split("+")
    is_additive = all(term.strip().isdecimal() for term in terms) and sum(map(int, terms)) == count
    symbol = {"1": "C ", "2": "cut "}.get(element.findtext("subtype", ""), "")
    text = f"{symbol}{shown if is_additive else count}/{unit}"
    return parse_metre(f"({text})" if element.findtext("visible") == "0" else text)
