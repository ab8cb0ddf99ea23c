"""Reads what is drawn on and around the grid of a chord diagram: dots, barres, X and O, and the fret's number."""

import re
from collections.abc import Iterator

from scorewright.core.notation.diagrams import MUTED, UNMARKED, diagram_of
from scorewright.omr.assemble.common.model import Harmony, WorkingPage
from scorewright.omr.model.symbols import Box, Glyph, Grid, Word, contains, grown, spanning

# In gaps between strings: the room for X and O above the grid, for fingers under it, and for a fret's number beside it.
ROOM_ABOVE, ROOM_BELOW, ROOM_BESIDE = 1.7, 2.0, 1.6
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv")
_FRET_NUMBER = re.compile(r"([0-9]{1,2}|[ivx]+)?(?:th|rd|nd)? ?(?:fr?\.?|fret)?\.?", re.IGNORECASE)
_MARKERS = dict.fromkeys("xX×✕", MUTED) | dict.fromkeys("oO0○°", 0)
_MARKER_GLYPHS = {"head-x": MUTED, "double-sharp": MUTED, "stopped": MUTED, "harmonic": 0, "head-whole": 0, "dot": 0}


def read_diagrams(page: WorkingPage) -> None:
    """Add each diagram to the page's `harmony`, and remove all its ink."""
    has_fingering = None
    for grid in page.grids:
        box, gap = grid.box, grid.string_gap
        area = Box(box.left - gap / 2, box.top - ROOM_ABOVE * gap, box.right + gap / 2, box.bottom + ROOM_BELOW * gap)
        _, below = page.rows_around(box.x, box.y)
        row = below or page.nearest_row(box.x, box.y)
        first_fret = _take_first_fret(page, grid)
        words = [word for word in page.words if _is_in(area, word.box) and word.box.height < ROOM_BELOW * gap]
        glyphs = [g for g in page.glyphs if _is_in(area._replace(bottom=box.bottom), g.box) and g.box.height < 2 * gap]
        signs: list[Word | Glyph] = [*words, *glyphs]
        frets, barres = _read_grid(page, grid, area._replace(bottom=box.bottom), signs)
        frets = [fret + first_fret - 1 if fret > 0 else fret for fret in frets]
        diagram = diagram_of(frets, [fret + first_fret - 1 for fret in barres], first_fret)
        if diagram is None:
            page.remark(box, "a chord diagram could not be read, and is left out", row, kind="marks")
        elif any(frets[grid.string_at(s.box.x)] == UNMARKED for s in signs if _is_marker(grid, s.box)):
            page.remark(box, "a sign over a string of a chord diagram could not be read", row, kind="marks")
        fingers = [word for word in words if word.box.y > box.top and re.fullmatch(r"[0-5T]+", word.text)]
        if fingers and not has_fingering:
            has_fingering = box
        page.use([*glyphs, *fingers, *(word for word in words if word.box.y < box.bottom)])
        page.harmony.append(Harmony(row, box, [], diagram, box))
    if has_fingering:
        page.remark(has_fingering, "the fingering of chord diagrams is left out", kind="marks", severity="note")


def _is_in(area: Box, box: Box) -> bool:
    return contains(area, Box(box.x, box.y, box.x, box.y))


def _is_marker(grid: Grid, box: Box) -> bool:
    return box.y < grid.box.top and box.width < grid.string_gap


def _take_first_fret(page: WorkingPage, grid: Grid) -> int:
    """The fret at the top of the grid, from a number beside any of its frets."""
    box, reach = grid.box, ROOM_BESIDE * grid.string_gap
    level = [word for word in page.words if box.top - grid.fret_gap / 2 < word.box.y < box.bottom]
    for word in level:
        distance = max(word.box.left - box.right, box.left - word.box.right)
        found = _FRET_NUMBER.fullmatch(word.text)
        is_nearest = not any(
            max(word.box.left - other.box.right, other.box.left - word.box.right) < distance
            for other in page.grids
            if abs(other.box.y - box.y) < box.height
        )
        if found and found[1] and 0 < distance < reach and is_nearest:
            text = found[1].lower()
            if not text.isdecimal() and text not in _NUMERALS:
                continue
            after = grown(word.box, reach)._replace(left=word.box.right)
            page.use([word, *(w for w in level if w.text.lower().startswith("fr") and _is_in(after, w.box))])
            number = int(text) if text.isdecimal() else _NUMERALS.index(text) + 1
            return max(number - max(grid.fret_at(word.box.y - grid.fret_gap / 4) - 1, 0), 1)
    return 1


def _read_grid(page: WorkingPage, grid: Grid, area: Box, signs: list[Word | Glyph]) -> tuple[list[int], list[int]]:
    """Each string's fret, counted from the top of the grid, and the frets of the barres."""
    frets, barres, top = [UNMARKED] * grid.strings, [], grid.box.top
    for x, marker in _markers([sign for sign in signs if sign.box.y < top]):
        frets[grid.string_at(x)] = marker
    shapes = [sign.box for sign in signs if isinstance(sign, Glyph) or not sign.text.isalnum()]
    strokes = [spanning(line.start, line.end) for line in page.lines if _is_in(area, spanning(line.start, line.end))]
    # A cross may be drawn as two lines.
    for stroke in (each for each in strokes if each.y < top and each.height > each.width / 2):
        frets[grid.string_at(stroke.x)] = MUTED
    beams = [beam for beam in page.beams if contains(area, spanning(beam.start, beam.end))]
    curves = [curve for curve in page.curves if contains(area, spanning(curve.start, curve.end))]
    spans = [spanning(each.start, each.end) for each in beams] + [spanning(each.start, each.end) for each in curves]
    dots = [box for box in shapes if top < box.y < grid.box.bottom]
    for box in sorted([*dots, *spans], key=lambda box: box.width):
        first, last = grid.string_at(box.left + box.height / 2), grid.string_at(box.right - box.height / 2)
        fret = max(grid.fret_at(box.y), 1)
        # An arc may stand over the dots that it joins.
        if first < last and frets[first] > 0 and frets[first] == frets[last]:
            fret = frets[first] if box in spans[len(beams) :] else fret
        for string in range(first, last + 1):
            frets[string] = max(frets[string], fret)
        if first < last:
            barres.append(fret)
    page.lines = [line for line in page.lines if not _is_in(area, spanning(line.start, line.end))]
    page.beams = [beam for beam in page.beams if beam not in beams]
    page.curves = [curve for curve in page.curves if curve not in curves]
    page.hairpins = [hairpin for hairpin in page.hairpins if not contains(area, hairpin.box)]
    return frets, barres


def _markers(signs: list[Word | Glyph]) -> Iterator[tuple[float, int]]:
    """The x of each X or O. Several may have run together as one word."""
    for sign in signs:
        if isinstance(sign, Glyph):
            if sign.name in _MARKER_GLYPHS:
                yield sign.box.x, _MARKER_GLYPHS[sign.name]
            continue
        for n, letter in enumerate(sign.text):
            if letter in _MARKERS:
                yield sign.box.left + sign.box.width * (n + 0.5) / len(sign.text), _MARKERS[letter]
