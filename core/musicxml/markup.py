"""What the reader and writer share, and XML as strings, which is several times faster to write than a tree."""

import textwrap
from html import escape

from scorewright.core.notation.marks import MARKS, OCTAVE_SHIFTS, Mark
from scorewright.core.notation.time import VALUES
from scorewright.core.score.model import Part

_LONG_TYPES = {"1": "whole", "2": "half", "4": "quarter", "8": "eighth", "32": "32nd"}
NOTE_TYPES = {value: _LONG_TYPES.get(value, f"{value}th" if value.isdecimal() else value) for value in VALUES}
VALUE_OF_TYPE = {kind: value for value, kind in NOTE_TYPES.items()}
# A plan calls the only line of a staff B4, the middle; MusicXML calls it E4, the bottom.
ONE_LINE_STEPS = 4
# A syllable's place in its word, by whether a hyphen comes before it and after it.
SYLLABICS = {(False, True): "begin", (True, True): "middle", (True, False): "end"}
DOUBT_LABELS = {"doubt": "Doubt: ", "misprint": "Misprint: "}
_DOUBT_WIDTH = 36


def doubt_text(mark: Mark) -> str:
    """A doubt with its label, wrapped in short lines so that it stays on the page."""
    return textwrap.fill(
        DOUBT_LABELS[mark.name] + mark.value, _DOUBT_WIDTH, break_long_words=False, break_on_hyphens=False
    )


def read_doubt(words: str) -> Mark | None:
    text = " ".join(words.split())
    return next(
        (Mark(name, text.removeprefix(label)) for name, label in DOUBT_LABELS.items() if text.startswith(label)), None
    )


def usual_side(mark: Mark, part: Part) -> str:
    """The placement that a direction has unless it states one."""
    if mark.name in OCTAVE_SHIFTS:
        return "above" if OCTAVE_SHIFTS[mark.name] > 0 else "below"
    if MARKS[mark.name].group == "dynamics" or mark.name in ("<", ">", "text", "dashes"):
        # Under a voice they would meet the words.
        return "above" if part.instrument.family == "voice" else "below"
    return "below" if mark.name == "ped" else "above"


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`content` is XML. An attribute that is None or "" is left out, and _ in its name becomes -."""
    if not attributes:
        return f"<{tag}>{content}</{tag}>" if content else f"<{tag}/>"
    pairs = "".join(
        f' {name.replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
        if value not in (None, "")
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def text(tag: str, content: object, /, **attributes: object) -> str:
    return element(tag, escape(str(content), quote=False), **attributes)


def optional(tag: str, content: object, /, **attributes: object) -> str:
    return text(tag, content, **attributes) if content else ""


def number(value: float) -> str:
    return f"{round(value, 3):g}"


def yes(condition: object) -> str:
    return "yes" if condition else ""


def no(condition: object) -> str:
    return "no" if condition else ""
