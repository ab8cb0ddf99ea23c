"""MusicXML directions and figures as marks."""

from collections.abc import Iterator

from scorewright.core.musicxml.markup import VALUE_OF_TYPE, number, read_doubt, usual_side
from scorewright.core.musicxml.reading.fields import Element, numeric_attribute, words
from scorewright.core.musicxml.reading.losses import Lose
from scorewright.core.musicxml.reading.notes import read_dynamics
from scorewright.core.notation.figures import FIGURE_SIGNS, parse_figures
from scorewright.core.notation.jumps import SIGNS, find_jump
from scorewright.core.notation.marks import LONE_PEDAL, OCTAVE_SHIFTS, Mark
from scorewright.core.notation.signs import Metre
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.score.model import Bar, Part

_SOUND_JUMPS = {"dacapo": "D.C.", "dalsegno": "D.S.", "fine": "Fine", "tocoda": "To Coda"}
_WEDGES = {"crescendo": "<", "diminuendo": ">", "stop": "end"}
_PEDALS = {"start": ("ped",), "stop": ("ped-end",), "change": ("ped-end", "ped"), "continue": ()}
_SHIFT_NAMES = {shift: name for name, shift in OCTAVE_SHIFTS.items()}
_FIGURE_SIGN_OF = {name: sign for sign, name in FIGURE_SIGNS.items()} | {"sharp-sharp": "##", "plus": "+"}
_FIGURE_SIGN_OF["back-slash"] = "\\"
_TEXT_TAGS = ("words", "metronome", *SIGNS)


def read_direction(element: Element, bar: Bar, part: Part, lose: Lose) -> Iterator[tuple[Mark, str]]:
    """Each mark, with the number that pairs the ends of a line. Jumps and their signs go to `bar`."""
    text = "".join(child.text or "" for child in element.iterfind("direction-type/words")).strip()
    if _read_jumps(element, text, bar):
        text = ""
    if tempo := _tempo(element, text, bar.metre, lose):
        yield Mark("tempo", tempo), ""
        text = ""
    found = [
        (mark, child.get("number", "1"))
        for child in element.iterfind("direction-type/*")
        if child.tag not in _TEXT_TAGS
        for mark in _marks(child, lose)
    ]
    if text and found and found[0][0].name in ("dashes", "bracket"):
        found[0] = found[0][0]._replace(value=text), found[0][1]
    elif text:
        found.insert(0, (_words(element, text), ""))
    side = element.get("placement", "")
    for mark, line in found:
        is_usual = side == usual_side(mark, part) or side not in ("above", "below") or mark.ends_line
        yield mark if is_usual else mark._replace(side=side), line


def _words(element: Element, text: str) -> Mark:
    if doubt := read_doubt(text):
        return doubt
    return Mark("text" if element.find("direction-type/words[@font-style='italic']") is not None else "tech", text)


def _read_jumps(element: Element, text: str, bar: Bar) -> bool:
    """Adds the element's jumps and signs to `bar`, and returns whether `text` names a jump."""
    sound = element if element.tag == "sound" else element.find("sound")
    heard = [jump for name, jump in _SOUND_JUMPS.items() if sound is not None and sound.get(name, "no") != "no"]
    named = find_jump(text)
    bar.jumps = tuple(dict.fromkeys((*bar.jumps, *([named] if named else heard))))
    if not heard:
        signs = [sign for sign in SIGNS if element.find(f"direction-type/{sign}") is not None]
        signs += [sign for sign in SIGNS if sound is not None and sound.get(sign)]
        bar.signs = tuple(dict.fromkeys((*bar.signs, *signs)))
    return named is not None


def _tempo(element: Element, text: str, metre: Metre, lose: Lose) -> str:
    sound = element if element.tag == "sound" else element.find("sound")
    pace = numeric_attribute(sound, "tempo") if sound is not None else 0
    if (metronome := element.find("direction-type/metronome")) is not None:
        value = VALUE_OF_TYPE.get(words(metronome, "beat-unit"), "")
        mark = f"{value}{'.' * len(metronome.findall('beat-unit-dot'))}={words(metronome, 'per-minute')}"
        mark = f"({mark})" if metronome.get("parentheses") == "yes" else mark
        after = "".join(metronome.xpath("../following-sibling::direction-type/words/text()")).rstrip()
        before = text.removesuffix(after.strip()).rstrip()
        after = f" {after}" if after[:1].isalnum() else after
        tempo = f"{before}{'' if before.endswith('(') else ' '}{mark}{after}".strip()
        if _is_printed_tempo(tempo):
            return tempo
        lose("a metronome mark that is not a note and a number")
    if not 0 < pace <= 4000:
        return ""
    if _is_printed_tempo(text) or ("=" not in text and parse_tempo(text, metre).quarters_per_minute == pace):
        return text
    return f"{text} [4={number(pace)}]".strip()


def _is_printed_tempo(text: str) -> bool:
    try:
        return bool(parse_tempo(text).value)
    except ValueError:
        return False


def _marks(element: Element, lose: Lose) -> Iterator[Mark]:
    tag, kind = str(element.tag), element.get("type", "")
    if tag == "dynamics":
        yield from read_dynamics(element)
    elif tag == "rehearsal" and words(element):
        yield Mark(tag, words(element))
    elif tag == "rehearsal" or kind == "continue":
        return
    elif tag == "wedge" and kind in _WEDGES:
        yield Mark(_WEDGES[kind])
    elif tag == "pedal" and (kind, element.get("line"), element.get("sign")) == ("stop", "no", "no"):
        yield Mark("ped-end", LONE_PEDAL)
    elif tag == "pedal" and kind in _PEDALS:
        yield from map(Mark, _PEDALS[kind])
    elif tag in ("dashes", "bracket"):
        yield Mark(tag if kind == "start" else f"{tag}-end")
    elif tag == "octave-shift":
        octaves = min(max(round((numeric_attribute(element, "size", 8) - 1) / 7), 1), 3)
        yield Mark("8-end" if kind == "stop" else _SHIFT_NAMES[octaves if kind == "down" else -octaves])
    else:
        lose(f"<{tag}>")


def read_figures(element: Element, lose: Lose) -> Mark | None:
    figures = [
        _FIGURE_SIGN_OF.get(words(figure, "prefix"), "")
        + words(figure, "figure-number")
        + _FIGURE_SIGN_OF.get(words(figure, "suffix"), "")
        + ("" if figure.find("extend") is None else "_")
        for figure in element.iterfind("figure")
    ]
    text = " ".join(filter(None, figures))
    if text and element.get("parentheses") == "yes":
        text = f"({text[:-1]})_" if text.endswith("_") else f"({text})"
    try:
        parse_figures(text)
    except ValueError:
        lose(f"the figures {text!r}")
        return None
    is_above = element.get("placement") == "above" or element.get("default-y", "-")[:1] not in ("-", "0", "")
    return Mark("figures", text, "above" if is_above else "") if text else None
