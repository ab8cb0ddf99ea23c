"""Clefs, keys, metres and barlines as MusicXML."""

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.musicxml.markup import element, no, number, optional, text
from scorewright.core.notation.pitch import parse_pitch
from scorewright.core.notation.signs import Clef, Key, Metre
from scorewright.core.score.model import BARLINES, Bar, Part


def clef_xml(clef: Clef, staff: int | None) -> str:
    if not clef.sign:
        return ""
    content = text("sign", clef.sign) + optional("line", clef.line) + optional("clef-octave-change", clef.octave)
    return element("clef", content, number=staff)


def key_xml(key: Key, staff: int | None) -> str:
    custom = "".join(text("key-step", step) + text("key-alter", number(alter)) for step, alter in key.custom)
    return element("key", custom or text("fifths", key.fifths) + optional("mode", key.mode), number=staff)


def metre_xml(metre: Metre) -> str:
    terms = "".join(text("beats", "+".join(map(str, counts))) + text("beat-type", unit) for counts, unit in metre.terms)
    return element("time", terms, symbol=metre.symbol, print_object=no(metre.hidden)) if terms else ""


def staff_details_xml(part: Part, index: int) -> str:
    is_tab, lines = part.is_tablature(part.staves[index]), part.lines_of(part.staves[index])
    content = text("staff-lines", lines) if lines != 5 or is_tab else ""
    for line, (step, alter, octave) in enumerate(map(parse_pitch, part.instrument.strings if is_tab else ()), 1):
        pitch = text("tuning-step", step) + optional("tuning-alter", int(alter)) + text("tuning-octave", octave)
        content += element("staff-tuning", pitch, line=line)
    content += text("staff-size", 70) if part.small else ""
    return element("staff-details", content, number=index + 1 if len(part.clefs) > 1 else None) if content else ""


def transpose_xml(transposition: Transposition) -> str:
    octaves = int(transposition.diatonic / 7)
    steps = text("diatonic", transposition.diatonic - 7 * octaves) + text(
        "chromatic", transposition.chromatic - 12 * octaves
    )
    return element("transpose", steps + optional("octave-change", octaves))


def left_barline_xml(bar: Bar, before: Bar | None, with_volta: bool) -> str:
    content = text("bar-style", "heavy-light") if bar.repeat_start else ""
    if with_volta and bar.volta and not (before and before.volta == bar.volta and not before.repeat_times):
        content += text(
            "ending", bar.volta.replace(",", "., ") + ".", number=bar.volta.replace(",", ", "), type="start"
        )
    content += element("repeat", direction="forward") if bar.repeat_start else ""
    return element("barline", content, location="left") if content else ""


def right_barline_xml(bar: Bar, after: Bar | None, with_volta: bool) -> str:
    is_last = after is None or after.movement is not None
    style = "final" if bar.repeat_times else bar.barline or ("final" if is_last else "")
    content = text("bar-style", BARLINES[style]) if style else ""
    if with_volta and bar.volta and (bar.repeat_times or after is None or after.volta != bar.volta):
        hook = "stop" if bar.repeat_times or (is_last and style != "single") else "discontinue"
        content += element("ending", number=bar.volta.replace(",", ", "), type=hook)
    if bar.repeat_times:
        content += element("repeat", direction="backward", times=bar.times_played if bar.times_played != 2 else None)
    return element("barline", content, location="right") if content else ""
