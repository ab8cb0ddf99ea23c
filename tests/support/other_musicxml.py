"""Small MusicXML files as other programs write them, saying as little about instruments as a test wants."""

from dataclasses import dataclass
from xml.sax.saxutils import escape


@dataclass
class Part:
    name: str = "Voice"
    # One to a bar: a pitch such as "C4", "x" for an unpitched note, or a pair of words and either.
    notes: tuple = ("C4",)
    sound: str = ""
    program: int = 0
    # Diatonic and chromatic.
    transpose: tuple = ()
    drum: int = 0
    lyric: str = ""


def musicxml(*parts):
    heads = "".join(_head(f"P{number}", part) for number, part in enumerate(parts))
    bodies = "".join(_body(f"P{number}", part) for number, part in enumerate(parts))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<score-partwise version="3.1"><part-list>{heads}</part-list>{bodies}</score-partwise>'
    )


def write_musicxml(path, *parts):
    path.write_text(musicxml(*parts or [Part()]), encoding="utf-8")
    return path


def _tag(name, value):
    return f"<{name}>{escape(str(value))}</{name}>" if value else ""


def _head(id, part):
    channel = _tag("midi-channel", 10 if part.drum else 0)
    return (
        f'<score-part id="{id}"><part-name>{escape(part.name)}</part-name><score-instrument id="{id}-I">'
        f"{_tag('instrument-name', part.name)}{_tag('instrument-sound', part.sound)}</score-instrument>"
        f'<midi-instrument id="{id}-I">{channel}{_tag("midi-program", part.program)}'
        f"{_tag('midi-unpitched', part.drum and part.drum + 1)}</midi-instrument></score-part>"
    )


def _body(id, part):
    transpose = "<transpose><diatonic>{}</diatonic><chromatic>{}</chromatic></transpose>"
    opening = (
        "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time>"
        + ("<clef><sign>percussion</sign></clef>" if part.drum else "")
        + (transpose.format(*part.transpose) if part.transpose else "")
        + "</attributes>"
    )
    bars = (
        f'<measure number="{number}">{opening if number == 1 else ""}{_note(id, note, part.lyric)}</measure>'
        for number, note in enumerate(part.notes, 1)
    )
    return f'<part id="{id}">{"".join(bars)}</part>'


def _note(id, note, lyric):
    words, pitch = ("", note) if isinstance(note, str) else note
    head = f"<pitch><step>{pitch[0]}</step><octave>{pitch[1:]}</octave></pitch>"
    if pitch == "x":
        head = "<unpitched><display-step>C</display-step><display-octave>5</display-octave></unpitched>"
    return (
        (f"<direction><direction-type>{_tag('words', words)}</direction-type></direction>" if words else "")
        + f'<note>{head}<duration>4</duration><instrument id="{id}-I"/><type>whole</type>'
        + (f"<lyric>{_tag('text', lyric)}</lyric>" if lyric else "")
        + "</note>"
    )
