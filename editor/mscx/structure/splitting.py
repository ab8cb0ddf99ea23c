"""Dividing a note or a rest into several."""

from itertools import pairwise

from lxml import etree

from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import WHOLE, Ticks, value_of
from scorewright.editor.mscx.elements.spanners import Span
from scorewright.editor.mscx.elements.walk import Element, add, put, remove, unlinked_copy

_PLAIN_VALUES = [2 * WHOLE >> halvings for halvings in range(10)]
# What every piece shows, as opposed to accents, words and accidentals, which only the first does.
_OF_EVERY_PIECE = {"visible", "color", "small", "staffMove", "noStem", "StemDirection", "Tremolo", "TremoloSingleChord"}
_OF_EVERY_PIECE |= {"Note", "pitch", "tpc", "tpc2", "head", "fret", "string", "play", "tuning", "velocity", "veloType"}


def note_values(onset: Ticks, length: Ticks, metre: Metre, is_rest: bool) -> list[Ticks]:
    """Lengths that each have a sign and start where the metre lets them. They fall short if none add up."""
    ((counts, unit),) = metre.terms
    beat = WHOLE // unit
    is_compound = sum(counts) % 3 == 0 and (sum(counts) > 3 or unit >= 8)
    values = _PLAIN_VALUES
    if is_compound:
        values = [6 * beat, 3 * beat, *(value for value in values if value <= beat)]
    lengths = []
    while length:
        whole = None if is_rest else value_of(length)
        is_whole = whole and whole[1] <= 1 and (not onset % (3 * beat if is_compound else beat) or length <= beat)
        is_whole = is_whole or (whole and is_compound and onset % (3 * beat) + length <= 3 * beat and not whole[1])
        fitting = (value for value in values if value <= length and not onset % value and value_of(value))
        if not (piece := length if is_whole else next(fitting, 0)):
            break
        lengths.append(piece)
        onset, length = onset + piece, length - piece
    return lengths


def rest_of(length: Ticks) -> Element:
    return _with_length(etree.Element("Rest"), length)


def tied_pieces(element: Element, lengths: list[Ticks], ties: list[Span]) -> list[Element]:
    """`element` itself is the first. New ties are added to `ties`, and do not yet say where their other ends are."""
    pieces = [element, *(_bare_copy(element) for _ in lengths[1:])]
    for note, last in zip(element.findall("Note"), pieces[-1].findall("Note"), strict=True):
        for onward in note.xpath("Spanner[next]"):
            last.append(onward)
    for slur_end in element.xpath("Spanner[@type='Slur'][prev]"):
        pieces[-1].append(slur_end)
    for before, after in pairwise(pieces):
        for note, held in zip(before.findall("Note"), after.findall("Note"), strict=True):
            start, end = (etree.SubElement(owner, "Spanner", type="Tie") for owner in (note, held))
            ties.append(Span(start, end, "note"))
            add(ties[-1].start, "Tie")
    return [_with_length(piece, length) for piece, length in zip(pieces, lengths, strict=True)]


def _bare_copy(element: Element) -> Element:
    copy = unlinked_copy(element)
    for owner in (copy, *copy.findall("Note")):
        for child in list(owner):
            if child.tag not in _OF_EVERY_PIECE:
                remove(child)
    return copy


def _with_length(element: Element, length: Ticks) -> Element:
    found = value_of(length)
    assert found
    for tag in ("dots", "durationType", "duration"):
        put(element, tag, None)
    remove(*element.xpath("NoteDot | Note/NoteDot"))
    # MuseScore reads the dots only if they come before the value.
    at = len(element.xpath("linked | linkedMain"))
    add(element, "durationType", NOTE_TYPES[found[0]], at=at)
    if found[1]:
        add(element, "dots", found[1], at=at)
    return element
