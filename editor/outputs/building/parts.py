"""A score's `<Part>` elements: instruments, staff types, brackets, and barlines through several staves."""

from lxml import etree

from scorewright.core.notation.signs import Clef
from scorewright.core.score.model import MAX_VOICES, Part, Score
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.walk import Element, add
from scorewright.editor.mscx.structure.instrument_changes import part_instrument
from scorewright.editor.mscx.structure.new_parts import staff_type
from scorewright.editor.mscx.writing.marks import nearest_clef


def write_parts(score: Score) -> list[Element]:
    """The `<Part>` elements, to which `set_instruments` later adds identities, ranges and sounds."""
    parts = [_part(part) for part in score.parts]
    _join_staves(score, [staff for part in parts for staff in part.iterchildren("Staff")])
    return parts


def _part(part: Part) -> Element:
    element = etree.Element("Part")
    for staff, clef in zip(part.staves, part.clefs, strict=True):
        element.append(_staff(part, staff, clef))
    add(element, "trackName", part.name or part.instrument.name)
    element.append(part_instrument(part, part.instrument))
    return element


def _staff(part: Part, staff: int, clef: Clef) -> Element:
    element = etree.Element("Staff", id=str(staff + 1))
    kind = staff_type(part.lines_of(staff), "TAB" if clef.sign == "TAB" else "PERC" if part.instrument.kit else "G")
    if part.small:
        add(kind, "small", 1)
    if clef.sign == "none":
        add(kind, "clef", 0)
    element.append(kind)
    add(element, "defaultClef", nearest_clef(clef))
    if clef.sign == "TAB" and part.doubles_in_tablature:
        # Its notes are silent one by one. In MuseScore 3 this also silences those that the user adds.
        for voice in range(MAX_VOICES):
            add(element, f"playbackVoice{voice + 1}", 0)
    return element


def _has_lyrics(score: Score, staff: int) -> bool:
    return any(event.lyrics for bar in score.bars for event in bar.staves[staff].events)


def _join_staves(score: Score, staves: list[Element]) -> None:
    joins = [(part.staves, "brace") for part in score.parts if len(part.clefs) > 1]
    # Within a part, barlines stop where they would run through words.
    barred = {staff for covered, _ in joins for staff in covered[:-1] if not _has_lyrics(score, staff)}
    for group in score.groups:
        covered = range(score.parts[group.first].first_staff, score.parts[group.last].staves.stop)
        joins.append((covered, group.symbol))
        if group.barlines:
            barred.update(covered[:-1])
    for staff in barred:
        add(staves[staff], "barLineSpan", 1)
    # The longest bracket stands nearest the staves, and one within it further out.
    columns: list[set[int]] = []
    for covered, symbol in sorted(joins, key=lambda join: (-len(join[0]), join[1] == "brace")):
        if symbol == "none":
            continue
        column = next((n for n, taken in enumerate(columns) if taken.isdisjoint(covered)), len(columns))
        if column == len(columns):
            columns.append(set())
        columns[column].update(covered)
        etree.SubElement(
            staves[covered[0]], "bracket", type=names.BRACKETS[symbol], span=str(len(covered)), col=str(column)
        )
