"""Chord symbols and chord diagrams as MuseScore saves them."""

import re
from dataclasses import replace

from lxml import etree

from scorewright.core.notation.chord_names import Naming, NoteName
from scorewright.core.notation.chord_qualities import parse_quality, usual_spelling
from scorewright.core.notation.chord_symbols import NO_CHORD, ChordSymbol, parse_chord
from scorewright.core.notation.diagrams import MUTED, UNMARKED, Diagram, diagram_of, moved_diagram
from scorewright.editor.mscx.elements.spelling import spelling_of, step_and_alter
from scorewright.editor.mscx.elements.walk import Element, add, fill, remove

# Each naming -> its switch in the style before MuseScore 4.6, which reads them too.
_SWITCHES: dict[Naming, str] = {
    "german": "useFullGermanNoteNames",
    "german-signs": "useGermanNoteNames",
    "do-re-mi": "useSolfeggioNoteNames",
    "french": "useFrenchNoteNames",
}
_SPELLINGS: dict[str, Naming] = {
    "germanPure": "german",
    "german": "german-signs",
    "solfeggio": "do-re-mi",
    "french": "french",
}
# The spellings that MuseScore both prints as they are and plays as they are meant.
_MAJOR = r"(?:maj|Maj|MAJ|ma|Ma|MA|M|\^)"
_UNDERSTOOD = re.compile(
    rf"(?:(?:(?i:min|mi)|m|-)(?:9?\(?{_MAJOR}(?:7|9|11|13)\)?|6/?9|6|7|9|11|13)?"
    r"|(?:(?i:dim|aug)|[o+0])[79]?"
    rf"|{_MAJOR}?(?:6/?9|6|7|9|11|13)?|[245]|7(?:\+|aug)$)"
    r"(?:[(,]?(?:(?i:sus)[24]?(?!\d)|(?i:add)[#b]?(?:2|4|6|9|11|13)|(?:no|omit)[35]|[#b](?:5|6|9|11|13))\)?"
    r"|(?<=\d)\(?alt\)?|\((?:9|11|13)\))*"
)
_TYPED_SIGNS = str.maketrans("Δ°ø", "^o0", " ")
_MOST_STRINGS = 12
_GRID_TAGS = ("strings", "frets", "fretOffset", "fretDiagram", "string", "barre", "fretFingering")


def naming_style(naming: Naming) -> dict[str, float]:
    if naming == "english":
        return {}
    if naming == "DO-RE-MI":
        return naming_style("do-re-mi") | {"allCapsNoteNames": 1}
    return {"useStandardNoteNames": 0, _SWITCHES[naming]: 1}


def read_naming(style: Element) -> Naming:
    switched = (naming for naming, switch in _SWITCHES.items() if style.findtext(switch) == "1")
    naming = _SPELLINGS.get(style.findtext("chordSymbolSpelling", "")) or next(switched, "english")
    return "DO-RE-MI" if naming == "do-re-mi" and style.findtext("allCapsNoteNames") == "1" else naming


def write_chord_symbol(chord: ChordSymbol, version: float, fifths: int) -> Element:
    """`fifths` moves its notes to the pitch at which the staff is shown."""
    element, is_nested = etree.Element("Harmony"), version >= 4.6
    info = add(element, "harmonyInfo") if is_nested else element
    if chord.root:
        add(info, "root", spelling_of(*chord.root) + fifths)
    add(info, "name", _typed_quality(chord))
    if chord.bass:
        add(info, "bass" if is_nested else "base", spelling_of(*chord.bass) + fifths)
    if chord.is_enclosed:
        if is_nested:
            add(element, "parentheses", "both")
        else:
            add(element, "leftParen")
            add(element, "rightParen")
        add(element, "play", 0)
    return element


def _typed_quality(chord: ChordSymbol) -> str:
    """The quality as it is typed into MuseScore: as printed, unless that would play another chord."""
    if not chord.root or not chord.is_understood:
        return chord.text
    # MuseScore plays a triangle with no figure as a plain triad.
    typed = re.sub(r"\^(?!\d)", "^7", chord.text.translate(_TYPED_SIGNS))
    return typed if _UNDERSTOOD.fullmatch(typed) else usual_spelling(chord.quality)


def read_chord_symbol(element: Element, fifths: int) -> ChordSymbol | None:
    """None for one with no root, such as a Roman numeral."""

    def note(*tags: str) -> NoteName | None:
        stated = next(filter(None, (element.findtext(f".//{tag}") for tag in tags)), None)
        return None if stated is None else step_and_alter(int(stated) - fifths)

    typed, root = element.findtext(".//name", ""), note("root")
    is_enclosed = element.find("leftParen") is not None or element.findtext("parentheses") in ("both", "left")
    if not root:
        is_no_chord = typed.replace(".", "").upper() == "NC"
        return replace(parse_chord(NO_CHORD), is_enclosed=is_enclosed) if is_no_chord else None
    # "=" is a minor chord that shows as a small letter, and a triangle with no figure is a triad.
    text = re.sub(r"^[t^](?=$|[(a-z])(?!ristan|ype)", "maj", re.sub(r"^=(?:m(?!a))?", "m", typed))
    text = re.sub(r"^o(?!mit)", "°", re.sub(r"^0", "ø", re.sub(r"\^|(?<![a-ln-z])t(?=\d)", "Δ", text)))
    return ChordSymbol(root, text, parse_quality(text), note("base", "bass"), is_enclosed)


def write_diagram(diagram: Diagram) -> Element:
    element, offset = etree.Element("FretDiagram"), diagram.first_fret - 1
    if offset:
        add(element, "fretOffset", offset)
    fill(element, frets=diagram.frets_shown, strings=len(diagram.frets))
    grid = add(element, "fretDiagram")
    for number, fret in enumerate(diagram.frets):
        if fret == UNMARKED or fret in diagram.barres:
            continue
        string = add(grid, "string", no=str(number))
        if fret > 0:
            add(string, "dot", "normal", fret=str(fret - offset))
        else:
            add(string, "marker", "cross" if fret == MUTED else "circle")
    for fret in diagram.barres:
        start, end = diagram.barred_strings(fret)
        add(grid, "barre", fret - offset, start=str(start), end=str(end))
    return element


def read_diagram(element: Element) -> Diagram | None:
    """None for one that is more than a chord's shape, such as a scale with several dots on a string."""
    count, offset = int(element.findtext("strings") or 6), int(element.findtext("fretOffset") or 0)
    if not 0 < count <= _MOST_STRINGS:
        return None
    # Before 3.1 the strings were children of the diagram itself, and a barre was a switch.
    grid = next(element.iterchildren("fretDiagram"), element)
    frets, barres = [UNMARKED] * count, []
    for string in grid.iterchildren("string"):
        dots = [int(dot.get("fret") or dot.text or 0) + offset for dot in string.iterchildren("dot")]
        if len(dots) > 1 or not 0 <= (number := int(string.get("no", 0))) < count:
            return None
        marked = {"cross": MUTED, "88": MUTED, "circle": 0, "79": 0}.get(string.findtext("marker", ""), UNMARKED)
        frets[number] = dots[0] if dots else marked
    for barre in grid.iterchildren("barre"):
        first = next((number for number, fret in enumerate(frets) if fret > 0), 0)
        start, end = int(barre.get("start", first)), int(barre.get("end", -1))
        barres.append(frets[first] if grid is element else int(barre.text or 0) + offset)
        for number in range(count)[start : end + 1 or None]:
            frets[number] = max(frets[number], barres[-1])
    return diagram_of(frets, barres, offset + 1)


def move_diagram(element: Element, semitones: int) -> bool:
    """Give a saved diagram the shape of its transposed chord. Returns False if it cannot be read."""
    if not (diagram := read_diagram(element)):
        return False
    if (moved := moved_diagram(diagram, semitones)) != diagram:
        remove(*element.iterchildren(*_GRID_TAGS))
        # MuseScore reads nothing after the grid.
        element.extend(list(write_diagram(moved)))
    return True
