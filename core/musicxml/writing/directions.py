"""Marks that belong to a moment, as MusicXML."""

import re

from scorewright.core.musicxml.markup import (
    DOUBT_LABELS,
    NOTE_TYPES,
    doubt_text,
    element,
    number,
    optional,
    text,
    usual_side,
    yes,
)
from scorewright.core.musicxml.writing.signs import clef_xml, key_xml
from scorewright.core.notation.figures import FIGURE_SIGNS, Figure, parse_figures
from scorewright.core.notation.marks import LONE_PEDAL, MARKS, OCTAVE_SHIFTS, Mark
from scorewright.core.notation.signs import Metre, parse_clef, parse_key
from scorewright.core.notation.tempo import Tempo, parse_tempo
from scorewright.core.score.model import Bar, Part

DOUBT_COLOUR = "#C0392B"
_FIGURES_ABOVE_TENTHS = 40
_JUMP_SOUNDS = {
    "D.C.": {"dacapo": "yes"},
    "D.S.": {"dalsegno": "segno"},
    "Fine": {"fine": "yes"},
    "To": {"tocoda": "coda"},
}


class DirectionWriter:
    """Writes one staff's directions, which it must be given in order."""

    def __init__(self, part: Part, index: int) -> None:
        self.part = part
        self.number = index + 1
        self.staff = self.number if len(part.clefs) > 1 else None
        self.octave_size = 8
        self.is_pedal_alone = False
        self.written: dict[Mark, str] = {}

    def write(self, mark: Mark, metre: Metre) -> str:
        if mark.name == "tempo":
            return self._tempo(parse_tempo(mark.value, metre), mark.side or usual_side(mark, self.part))
        # The end of an 8va line or a pedal depends on its start.
        if mark not in self.written or mark.name in OCTAVE_SHIFTS or mark.name in ("8-end", "ped", "ped-end"):
            self.written[mark] = self._write(mark)
        return self.written[mark]

    def _write(self, mark: Mark) -> str:
        if mark.name == "clef":
            return element("attributes", clef_xml(parse_clef(mark.value), self.staff))
        if mark.name == "key":
            return element("attributes", key_xml(parse_key(mark.value), self.staff))
        side = "" if mark.ends_line else mark.side or usual_side(mark, self.part)
        return self.direction(self._types(mark), side)

    def direction(self, types: list[str], side: str = "above", sound: str = "") -> str:
        content = "".join(element("direction-type", kind) for kind in types if kind)
        return element("direction", content + optional("staff", self.staff) + sound, placement=side)

    def _types(self, mark: Mark) -> list[str]:
        name, kind = mark.name, MARKS[mark.name]
        if kind.group == "dynamics":
            return [element("dynamics", text(kind.tag, mark.value))]
        if name in DOUBT_LABELS:
            return [text("words", doubt_text(mark), font_size=8, color=DOUBT_COLOUR)]
        if kind.group == "direction":
            tag = "rehearsal" if name == "rehearsal" else "words"
            return [text(tag, mark.value, font_style="italic" if name == "text" else None)]
        if name in ("dashes", "bracket"):
            look = {"line_end": "none", "line_type": "solid"} if name == "bracket" else {}
            return [optional("words", mark.value, font_style="italic"), self._line(name, "start", **look)]
        if name in OCTAVE_SHIFTS:
            self.octave_size = 7 * abs(OCTAVE_SHIFTS[name]) + 1
            return [self._line("octave-shift", "down" if OCTAVE_SHIFTS[name] > 0 else "up", size=self.octave_size)]
        if name == "ped":
            self.is_pedal_alone = mark.value == LONE_PEDAL
            return [self._line("pedal", "start", line="no" if self.is_pedal_alone else "yes", sign="yes")]
        if name == "ped-end":
            shown = "no" if self.is_pedal_alone else "yes"
            return [self._line("pedal", "stop", line=shown, sign=shown)]
        if name in ("<", ">", "end"):
            return [self._line("wedge", {"<": "crescendo", ">": "diminuendo", "end": "stop"}[name])]
        if name == "8-end":
            return [self._line("octave-shift", "stop", size=self.octave_size)]
        return [self._line(name.removesuffix("-end"), "stop", line_end="down" if name == "bracket-end" else None)]

    def _line(self, tag: str, kind: str, **attributes: object) -> str:
        return element(tag, type=kind, number=self.number, **attributes)

    def _tempo(self, tempo: Tempo, side: str) -> str:
        sound = element("sound", tempo=number(tempo.quarters_per_minute)) if tempo.quarters_per_minute else ""
        types = [optional("words", tempo.before, font_weight="bold")]
        if tempo.value:
            unit = text("beat-unit", NOTE_TYPES[tempo.value]) + "<beat-unit-dot/>" * tempo.dots
            types.append(
                element("metronome", unit + text("per-minute", tempo.per_minute), parentheses=yes(tempo.in_brackets))
            )
        types.append(optional("words", tempo.after, font_weight="bold"))
        return self.direction(types, side, sound) if any(types) else sound

    def opening(self, bar: Bar) -> str:
        """What the top staff shows at the start of a bar, for all the parts."""
        title = self.direction([text("words", bar.movement, font_size=14, font_weight="bold")]) if bar.movement else ""
        return title + "".join(
            self.direction([element(sign)], sound=element("sound", **{sign: sign})) for sign in bar.signs
        )

    def closing(self, bar: Bar) -> str:
        return "".join(
            self.direction(
                [text("words", jump, justify="right")], sound=element("sound", **_JUMP_SOUNDS[jump.split()[0]])
            )
            for jump in bar.jumps
        )


def figures_xml(mark: Mark, duration: int | None) -> str:
    """MusicXML has only round brackets round all the figures. Others are written as part of the number."""
    is_enclosed = re.fullmatch(r"\([^()\[\]]*\)_?", mark.value.strip()) is not None
    figures = "".join(_figure(figure, is_enclosed) for figure in parse_figures(mark.value))
    content = figures + optional("duration", duration)
    # By height, since MuseScore 3 finds a placement here invalid.
    height = _FIGURES_ABOVE_TENTHS if mark.side == "above" else None
    return element("figured-bass", content, default_y=height, parentheses=yes(is_enclosed))


def _figure(figure: Figure, is_enclosed: bool) -> str:
    extend = element("extend", type="start") if figure.extends else ""
    if any(figure.brackets) and not is_enclosed:
        return element("figure", text("figure-number", figure._replace(extends=False)) + extend)
    signs = optional("prefix", FIGURE_SIGNS.get(figure.before)), optional("suffix", FIGURE_SIGNS.get(figure.after))
    return element("figure", optional("figure-number", figure.number).join(signs) + extend)
