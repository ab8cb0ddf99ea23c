"""Where an engraver put each symbol of a page, in staff spaces. The shapes are left for the painter to choose."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pymupdf

from scorewright.core.notation.marks import Mark
from scorewright.core.storage.files import write_atomically
from scorewright.omr.assemble.common.model import Chord, WorkingPage
from scorewright.omr.assemble.harmony.diagrams import read_diagrams
from scorewright.omr.assemble.notes.beams import read_stems
from scorewright.omr.assemble.notes.chords import gather_chords
from scorewright.omr.assemble.notes.heads import place_heads
from scorewright.omr.model.symbols import (
    DYNAMIC,
    Beam,
    Box,
    Curve,
    Glyph,
    Hairpin,
    PageSymbols,
    Point,
    Stroke,
    Word,
    height_at,
)
from scorewright.omr.pdf.page import read_symbols

MAX_LETTER_GAP_SP = 0.25
MAX_LEDGER_LENGTH_SP = 4.0
_HOOKS = {"8": 1, "16": 2, "32": 3, "64": 4, "128": 4, "256": 4}
# These are painted from the notes that they hang on.
_ON_STEMS = ("flag-", "trem-", "grace-slash")


class Head(NamedTuple):
    name: str
    x: float
    y: float
    # The middle line of its staff.
    middle: float
    # It is small in a chord whose other heads are not.
    small: bool = False


class Note(NamedTuple):
    """The heads of one stem, from the top. With no stem, `lean` is 0."""

    heads: tuple[Head, ...]
    x: float
    tip: float
    lean: int
    hooks: int
    small: bool
    strokes: int


class Group(NamedTuple):
    """Notes under one beam, or one note alone."""

    notes: list[Note]
    beams: list[Beam]
    box: Box


@dataclass
class Scene:
    staves: list[Box]
    groups: list[Group]
    glyphs: list[Glyph]
    barlines: list[Box]
    # Brackets, voltas and extenders.
    lines: list[Stroke] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    hairpins: list[Hairpin] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    staff_lines: int = 5


def write_scenes(pdfs: Iterable[Path], folder: Path) -> None:
    """Write one file of scenes for each PDF. Those that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    for pdf in pdfs:
        target = folder / f"{pdf.parent.name}-{pdf.stem}.pickle"
        if not target.exists():
            write_atomically(target, pickle.dumps(read_scenes(pdf)))


def read_scenes(pdf: Path) -> list[Scene]:
    with pymupdf.open(pdf) as document:
        pages = [read_symbols(page, "") for page in document]
    return [scene for page in pages if page and (scene := scene_of(page))]


def load_scenes(folder: Path) -> list[Scene]:
    return [scene for path in sorted(folder.glob("*.pickle")) for scene in pickle.loads(path.read_bytes())]


def scene_of(page: PageSymbols) -> Scene | None:
    """None for a page with no notes, or with a staff of another size or number of lines."""
    working = WorkingPage(page)
    if any(row.lines != 5 or abs(row.space - 1) > 0.03 for row in working.rows):
        return None
    # Without its grid, a diagram's dots and crosses would be painted as the music's.
    read_diagrams(working)
    beams = list(working.beams)
    chords = gather_chords(working, place_heads(working))
    read_stems(working, chords)
    if not chords:
        return None
    staves = [row.box for row in working.rows]
    scene = Scene(staves, _groups(chords, beams), _joined_dynamics(working.glyphs), [])
    for x, top, bottom, width, dashed in (upright[:5] for upright in working.uprights):
        box = Box(x - width / 2, top, x + width / 2, bottom)
        if any(top < staff.top + 0.3 and bottom > staff.y for staff in staves) or _joins_staves(box, staves):
            scene.barlines.append(box)
        elif bottom - top < 2:
            scene.lines.append(Stroke(Point(x, top), Point(x, bottom), width, dashed))
    scene.lines += [line for line in working.lines if not _is_ledger(line, chords)]
    scene.curves, scene.hairpins, scene.words = working.curves, working.hairpins, working.words
    return scene


def _joins_staves(box: Box, staves: list[Box]) -> bool:
    return box.height > 2 and any(abs(box.top - staff.bottom) < 0.3 for staff in staves)


def _is_ledger(line: Stroke, chords: list[Chord]) -> bool:
    """One that the assembler left: under a head that it placed by another."""
    if abs(line.start.y - line.end.y) > 0.05 or line.end.x - line.start.x > MAX_LEDGER_LENGTH_SP:
        return False
    return any(line.start.x < h.box.x < line.end.x and abs(h.box.y - line.start.y) < 4 for c in chords for h in c.heads)


def _groups(chords: list[Chord], beams: list[Beam]) -> list[Group]:
    groups = []
    for chord in chords:
        members = chord.beam or [chord]
        if chord is members[0]:
            own = [beam for beam in beams if chord.beam and _hangs_on(beam, members)]
            boxes = [each.box for each in members]
            heights = [y for each in members for y in (each.box.top, each.box.bottom, each.tip)]
            box = Box(min(b.left for b in boxes), min(heights), max(b.right for b in boxes), max(heights))
            groups.append(Group([_note(each) for each in members], own, box))
    return groups


def _hangs_on(beam: Beam, members: list[Chord]) -> bool:
    """A beam starts or ends at a stem, near its tip. A tremolo's stroke does neither."""
    return any(
        abs(end.x - chord.stem.x) < 0.2
        and -0.3 < chord.lean * (height_at(beam.start, beam.end, chord.stem.x) - chord.tip) < 0.85 * _hooks(chord) - 0.1
        for chord in members
        for end in (beam.start, beam.end)
        if chord.stem
    )


def _hooks(chord: Chord) -> int:
    return _HOOKS.get(chord.value, min(chord.tremolo.strokes, 4) if chord.tremolo and chord.beam else 0)


def _note(chord: Chord) -> Note:
    heads = tuple(
        Head(head.glyph.name, head.box.x, head.box.y, head.row.box.y, Mark("small") in head.marks)
        for head in chord.heads
    )
    strokes = sum(int(mark.value) for mark in chord.marks if mark.name == "trem")
    x, lean = (chord.stem.x, chord.lean) if chord.stem else (chord.middle, 0)
    return Note(heads, x, chord.tip, lean, _hooks(chord), chord.is_small, min(strokes, 3))


def _joined_dynamics(glyphs: list[Glyph]) -> list[Glyph]:
    kept = [glyph for glyph in glyphs if not glyph.name.startswith((DYNAMIC, *_ON_STEMS))]
    words: list[Glyph] = []
    for letter in sorted((g for g in glyphs if g.name.startswith(DYNAMIC)), key=lambda glyph: glyph.box.left):
        box = letter.box
        near = (w for w in words if box.left - w.box.right < MAX_LETTER_GAP_SP and abs(w.box.y - box.y) < 1)
        if word := next(near, None):
            word.name, word.box = word.name + letter.name.removeprefix(DYNAMIC), word.box.joined(box)
        else:
            words.append(Glyph(letter.name, box))
    return kept + words
