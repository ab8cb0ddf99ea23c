"""Adding recognised words to a page's symbols, and deciding between the two where they claim the same ink."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scorewright.core.instruments.matching import match_name
from scorewright.core.notation.jumps import repeat_count
from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.performance_words import is_direction
from scorewright.omr.model.symbols import (
    DYNAMIC,
    UNREAD_LINE,
    Box,
    Glyph,
    PageSymbols,
    Word,
    contains,
    grown,
    overlaps,
    spanning,
)
from scorewright.omr.text.explained import SURE, sure_notes
from scorewright.omr.text.metronome import NOTES
from scorewright.omr.text.spelling import as_part_name, count_letters, width_of
from scorewright.omr.text.syllables import FARTHEST_PLAIN_VERSE_SP, split_syllables

_DYNAMIC = re.compile(r"=?(p{1,4}|f{1,4}|m[pf]|[sr]?f{1,2}z?p{0,2})\W*", re.IGNORECASE)
_CHORD = re.compile(r"[A-G][#b]?m?\d?")
_SHORT_NAME = re.compile(r"[CV]-[a-z]{1,3}\.|[A-Z][a-z]\.")
_SIGNS = {re.compile(r"Pe?d\W*|[LRFT]?ed\.|Reo"): "ped", re.compile(r"tr[.nmw~]*"): "trill"}
# The detector finds these in words too, and the word wins.
_LIKE_LETTERS = ("finger-", "figure-", "paren-", "harmonic", "stopped", "metronome-")
# The share of a thing's box that must lie in a word's for them to be the same ink.
SAME_INK = 0.5
# In ems.
NEIGHBOUR_GAP, BODY_HEIGHT = 0.8, 0.7
# A note and its accidental may be read as this many letters.
MOST_NOTE_LETTERS = 3
LEAST_LINE_WORDS = 3
NAME_REACH_SP = 1.0


def add_words(symbols: PageSymbols, words: Sequence[Word]) -> None:
    unread = [word for word in words if word.text == UNREAD_LINE]
    names, words = _part_names(_with_short_names([word for word in words if word not in unread]), symbols.staves)
    kept, notes = [], sure_notes(symbols)
    by_height, reach = ByPlace(symbols.glyphs, lambda glyph: glyph.box.y), 3 * symbols.staves[0].space
    near = {
        w: [g for g in by_height.between(w.box.top - reach, w.box.bottom + reach) if overlaps(g.box, w.box)]
        for w in words
    }
    near = {
        _after_dynamic(word, glyphs): glyphs
        for word, glyphs in near.items()
        if len(word.text) > MOST_NOTE_LETTERS
        or word.text[0] in NOTES
        or not any(g in notes and _within(g.box, word.box) for g in glyphs)
    }
    words = list(near)
    for word in words:
        glyphs = [glyph for glyph in near[word] if _same_ink(glyph.box, word.box)]
        glyphs = [glyph for glyph in glyphs if not glyph.name.startswith(_LIKE_LETTERS)]
        figures = [other for other in symbols.words if _same_ink(other.box, word.box)]
        sign = next((name for pattern, name in _SIGNS.items() if pattern.fullmatch(word.text)), None)
        if word.text in "-_":
            kept.append(word)
        elif sign and (word.text[0] in "Pt" or any(glyph.name == sign for glyph in glyphs)):
            if all(glyph.name != sign for glyph in glyphs):
                symbols.glyphs.append(Glyph(sign, word.box, word.confidence))
        elif word.text == "F" and not word.italic and _is_among_chords(word, words):
            kept.append(word)
        elif (dynamic := _DYNAMIC.fullmatch(word.text)) and (word.italic or not _has_neighbour(word, words)):
            if word.italic and not glyphs:
                symbols.glyphs.append(Glyph(DYNAMIC + dynamic[1].lower(), word.box, word.confidence / 2))
        elif (
            _is_plainly_text(word, words)
            or _is_among_chords(word, words)
            or (not glyphs and not figures and (_may_stand_alone(word) or _is_framed(word, symbols)))
        ):
            kept.append(word)
    beats = [word.box for word in kept if word.text[0] in NOTES]
    notes = {note for note in notes if not any(_within(note.box, box) for box in beats)}
    _remove_under(symbols, kept := names + _without_stray_dashes(kept, symbols.staves), notes)
    symbols.words += split_syllables(kept, symbols.glyphs, symbols.staves) + unread


def _with_short_names(words: Sequence[Word]) -> list[Word]:
    """Join the pieces of a name such as V-c., whose hyphen is read apart or not at all."""
    joined: list[Word] = []
    for word in words:
        start = -2 if joined and joined[-1].text == "-" else -1
        first = joined[start] if len(joined) >= -start else word
        is_near = first.baseline == word.baseline and 0 <= word.box.left - first.box.right < NEIGHBOUR_GAP * word.size
        if is_near and _SHORT_NAME.fullmatch(name := f"{first.text}-{word.text}") and match_name(name):
            joined[start:] = [replace(word, text=name, box=first.box.joined(word.box))]
        else:
            joined.append(word)
    return joined


def _part_names(words: Sequence[Word], staves: Sequence[Staff]) -> tuple[list[Word], list[Word]]:
    """Each line in the margin before a staff as one word, and the other words."""
    lines: dict[float, list[Word]] = defaultdict(list)
    others: list[Word] = []
    for word in words:
        staff = min(staves, key=lambda staff: abs(word.box.y - (staff.top + staff.bottom) / 2))
        is_beside = max(staff.top - word.box.y, word.box.y - staff.bottom) < NAME_REACH_SP * staff.space
        (lines[word.baseline] if is_beside and word.box.right < staff.left else others).append(word)
    names = []
    for line in lines.values():
        text = as_part_name([word.text for word in line if word.text not in "-_"])
        if count_letters(text) > 1:
            names.append(replace(line[0], text=text, box=line[0].box.joined(line[-1].box)))
        else:
            others += line
    return names, others


def _after_dynamic(word: Word, glyphs: Sequence[Glyph]) -> Word:
    """The word without its first letters, if it is a direction that has run into the dynamic before it."""
    for glyph in glyphs:
        letters = glyph.name.removeprefix(DYNAMIC)
        starts = glyph.name.startswith(DYNAMIC) and word.text.lower().startswith(letters)
        rest = word.text[len(letters) :]
        if starts and is_direction(rest) and rest.strip("pf.") and _within(glyph.box, word.box):
            return replace(word, text=rest, box=word.box._replace(left=glyph.box.right))
    return word


def _is_plainly_text(word: Word, words: Sequence[Word]) -> bool:
    letters = count_letters(word.text)
    if letters > 2 or word.text[0] in NOTES or repeat_count(word.text):
        return True
    if _SHORT_NAME.fullmatch(word.text) and not word.italic and match_name(word.text):
        return True
    level = [other for other in words if other.baseline == word.baseline]
    if "=" in word.text:
        return any(re.search(r"\d", other.text) for other in level)
    if any(other.text[0] == "=" and _has_neighbour(other, [word], 1) for other in level):
        return True
    line = [other for other in level if count_letters(other.text) > 1]
    return _has_neighbour(word, line) if not letters else len(line) >= LEAST_LINE_WORDS or _has_neighbour(word, line)


def _is_among_chords(word: Word, words: Sequence[Word]) -> bool:
    level = (other for other in words if other is not word and abs(other.baseline - word.baseline) < word.size / 3)
    return bool(_CHORD.fullmatch(word.text)) and any(_CHORD.fullmatch(other.text) for other in level)


def _has_neighbour(word: Word, words: Sequence[Word], least_length: int = 2) -> bool:
    return any(
        max(other.box.left - word.box.right, word.box.left - other.box.right) < NEIGHBOUR_GAP * word.size
        for other in words
        if other.box.right != word.box.right and other.baseline == word.baseline and len(other.text) >= least_length
    )


def _is_framed(word: Word, symbols: PageSymbols) -> bool:
    room = grown(word.box, word.size)
    return sum(contains(room, spanning(each.start, each.end)) for each in symbols.strokes) >= 4


def _may_stand_alone(word: Word) -> bool:
    """Whether it is believable alone. A single letter must be A to H: a stem reads as 1 or T, an accent as V."""
    return (width_of(word.text) > 1 and "=" not in word.text) or word.text in "ABCDEFGH"


def _without_stray_dashes(words: Sequence[Word], staves: Sequence[Staff]) -> list[Word]:
    """A dash follows a word, and an extender is in a verse: near a staff, or among hyphens."""
    sung = {word.baseline for word in words if word.text == "-"}
    sung |= {
        y
        for y in {word.baseline for word in words}
        if any(max(s.top - y, y - s.bottom) < FARTHEST_PLAIN_VERSE_SP * s.space for s in staves)
    }
    words = [word for word in words if word.text != "_" or word.baseline in sung]
    # The recogniser reads the start of an extender as a hyphen.
    stubs = {
        a
        for a, b in pairwise(words)
        if (a.text, b.text, a.baseline) == ("-", "_", b.baseline) and b.box.left - a.box.right < a.size / 3
    }
    words = [word for word in words if word not in stubs]
    starts: dict[float, float] = {}
    for word in sorted(words, key=lambda word: word.box.left):
        if word.text not in "-_":
            starts.setdefault(word.baseline, word.box.left)
    return [
        word for word in words if word.text not in "-_" or word.box.left > starts.get(word.baseline, word.box.right)
    ]


def _remove_under(symbols: PageSymbols, words: Sequence[Word], notes: set[Glyph]) -> None:
    """Remove the symbols that lie in words: an o read as a whole note, a full stop as a dot, a hyphen as a tenuto."""
    letters = [word.box for word in words if word.text not in "-_"]
    dashes = [word.box for word in words if word.text == "-"]
    by_height = ByPlace((glyph for glyph in symbols.glyphs if glyph not in notes), lambda glyph: glyph.box.y)
    false = {glyph for box in letters for glyph in by_height.between(box.top, box.bottom) if _within(glyph.box, box)}
    for box in dashes:
        near = by_height.between(box.top - box.width, box.bottom + box.width)
        false.update(glyph for glyph in near if glyph.name in ("dot", "tenuto") and _same_ink(glyph.box, box))
    symbols.glyphs = [glyph for glyph in symbols.glyphs if glyph not in false]
    # A tuplet's number may touch the tops of the letters.
    bodies = [
        w.box._replace(top=max(w.box.top, w.baseline - BODY_HEIGHT * w.size)) for w in words if w.text not in "-_"
    ]
    symbols.words = [
        word
        for word in symbols.words
        if not any(_within(word.box, box) for box in (bodies if word.confidence > SURE else letters))
    ]


def _within(inner: Box, outer: Box) -> bool:
    if not overlaps(inner, outer):
        return False
    across = min(inner.right, outer.right) - max(inner.left, outer.left)
    down = min(inner.bottom, outer.bottom) - max(inner.top, outer.top)
    return min(across, down) > 0 and across * down > SAME_INK * inner.width * inner.height


def _same_ink(one: Box, other: Box) -> bool:
    return _within(one, other) or _within(other, one)
