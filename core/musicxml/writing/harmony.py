"""Chord symbols and chord diagrams as MusicXML."""

from scorewright.core.musicxml.markup import element, optional, text
from scorewright.core.notation.chord_names import Naming, NoteName, format_note
from scorewright.core.notation.chord_symbols import ChordSymbol, parse_chord
from scorewright.core.notation.diagrams import Diagram, parse_diagram
from scorewright.core.notation.marks import Mark

_NO_ROOT = '<root><root-step text="">C</root-step></root>'


def harmony_xml(marks: list[Mark], naming: Naming, staff: int | None) -> str:
    """The chord symbols and diagrams of one moment. Each diagram goes inside a symbol's element, if one is left."""
    chords = sorted((m for m in marks if m.name == "chord"), key=lambda mark: parse_chord(mark.value).is_enclosed)
    frames = [_frame(parse_diagram(mark.value)) for mark in marks if mark.name == "diagram"]
    written = []
    for mark in chords:
        chord = parse_chord(mark.value)
        content = _chord(chord, naming) + (frames.pop(0) if frames else "") + optional("staff", staff)
        written.append(
            element("harmony", content, type="alternate" if chord.is_enclosed else None, placement=mark.side)
        )
    nameless = _NO_ROOT + '<kind text="">none</kind>'
    return "".join(written + [element("harmony", nameless + frame + optional("staff", staff)) for frame in frames])


def _chord(chord: ChordSymbol, naming: Naming) -> str:
    content = _note("root", chord.root, naming) if chord.root else _NO_ROOT
    content += text("kind", chord.quality.kind, text=chord.text)
    if chord.bass:
        content += _note("bass", chord.bass, naming)
    for number, alter, action in chord.quality.degrees:
        fields = text("degree-value", number) + text("degree-alter", alter) + text("degree-type", action)
        content += element("degree", fields, print_object="no")
    return content


def _note(tag: str, note: NoteName, naming: Naming) -> str:
    step, alter = note
    # A name in another naming is given whole, with its sharp or flat.
    name = None if naming == "english" else format_note(note, naming)
    sign = text(f"{tag}-alter", alter, print_object="no" if name else None) if alter else ""
    return element(tag, text(f"{tag}-step", step, text=name) + sign)


def _frame(diagram: Diagram) -> str:
    count = len(diagram.frets)
    content = text("frame-strings", count) + text("frame-frets", diagram.frets_shown)
    if diagram.first_fret > 1:
        content += text("first-fret", diagram.first_fret)
    for string, fret in enumerate(diagram.frets):
        if fret < 0:
            continue
        fields = text("string", count - string) + text("fret", fret)
        if fret in diagram.barres and string in (ends := diagram.barred_strings(fret)):
            fields += element("barre", type="start" if string == ends[0] else "stop")
        content += element("frame-note", fields)
    return element("frame", content)
