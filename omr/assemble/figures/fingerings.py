"""Fingerings, the letters of a guitarist's right hand, and string numbers in rings, each on its head."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from scorewright.core.notation.marks import Mark
from scorewright.omr.assemble.common.model import Chord, Head, WorkingPage
from scorewright.omr.assemble.common.numbers import Number, is_framed, numbers_on
from scorewright.omr.assemble.figures.signs import may_count_a_beam
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import FINGERS, STRINGS, UNREAD_FINGER, Box, Glyph, Word, contains, grown, union

TALLEST_SP = 1.9
# How far a fingering may lie from its chord: across, above or below, and beside its head.
WIDEST_OFFSET_SP, REACH_SP, SIDE_REACH_SP = 1.1, 5.5, 1.2
ACCIDENTAL_WIDTH_SP, SAME_LEVEL_SP = 1.3, 1.0
SAME_COLUMN_SP, WIDEST_STACK_GAP_SP = 0.5, 0.9
WIDEST_RING_SP, WIDEST_DIGIT_GAP_SP = 3.0, 0.35
# In ems.
WIDEST_SPACE = 0.45
LEAST_LETTERS, LEAST_THUMBS = 3, 3
SAME_SIZE = 0.06
# From the middle of a fingering that was moved by hand to that of its head.
FARTHEST_MOVE_SP = 2.8
# "31" and "3-1" change fingers on one note, and "-2" slides.
_FINGER = re.compile(r"[-–]?[0-5]([-–‿⁀]?[1-5]){0,3}[-–]?|\([0-5]\)|\[[0-5]\]")
_LINKS = ("-", "–", "‿", "⁀")
_STRINGS, _RINGED = "12345678", "①②③④⑤⑥"


@dataclass(eq=False)
class _Printed:
    mark: Mark
    box: Box
    symbols: list[Glyph | Word]


def find_rings(page: WorkingPage) -> None:
    """Turn each digit in a ring into a string number, before the ring can pass for a harmonic or a whole note."""
    rings = [g for g in page.glyphs if 1.2 < g.box.height < WIDEST_RING_SP and abs(g.box.width - g.box.height) < 0.3]
    for number in numbers_on(page) if rings else ():
        around = (ring for ring in rings if ring not in number.symbols and contains(ring.box, grown(number.box, 0.05)))
        if number.text in _STRINGS and len(number.text) == 1 and (ring := next(around, None)):
            page.use([ring, *number.symbols])
            page.glyphs.append(Glyph(f"string-{number.text}", ring.box))


def set_fingerings_apart(page: WorkingPage) -> None:
    """No tuplet is numbered 1. Where many notes are, digits in that type are fingerings, which no other step sees."""
    chords = page.chords_by_x()
    numbers = [number for number in numbers_on(page) if len(number.text) == 1 and number.value <= 5]
    numbers = [number for number in numbers if not number.is_italic and number.box.height < TALLEST_SP]
    if not page.is_exact or sum(number.value == 1 for number in numbers) < LEAST_THUMBS:
        return
    numbers = [number for number in numbers if _is_at_a_head(page, number, chords)]
    thumbs = [_type_of(number) for number in numbers if number.value == 1]
    for number in numbers:
        face, size = _type_of(number)
        alike = sum(face == other and abs(size - other_size) < SAME_SIZE * size for other, other_size in thumbs)
        if alike >= LEAST_THUMBS and not may_count_a_beam(page.chords, number.value, number.box):
            page.use(number.symbols)
            page.glyphs.append(Glyph(f"finger-{number.text}", number.box))


def _type_of(number: Number) -> tuple[str, float]:
    symbol = number.symbols[0]
    if isinstance(symbol, Word):
        return "bold" if symbol.bold else "plain", symbol.size
    return "music", symbol.box.height


def _is_at_a_head(page: WorkingPage, number: Number, chords: ByPlace[Chord]) -> bool:
    symbol, stack = number.symbols[0], [_Printed(Mark("finger"), number.box, [])]
    if (isinstance(symbol, Word) and _is_in_text(page, symbol)) or is_framed(page, number.box):
        return False
    return not _is_over_barline(page, number.box) and bool(_beside_heads(stack, chords) or _over_heads(stack, chords))


def read_fingerings(page: WorkingPage) -> None:
    """Runs after the tuplets, the lyrics and the figured bass have taken their numbers."""
    chords = page.chords_by_x()
    placed = []
    for stack in _stacked([*_numbers(page), *_letters(page)]):
        placed += _beside_heads(stack, chords) or _over_heads(stack, chords) or _moved(page, stack, chords)
    are_all_threes = all(each.mark.value == "3" for each, _ in placed)
    for each, head in placed:
        if not (are_all_threes and _is_of_a_triplet(page, each)):
            is_below = each.box.top > head.box.bottom
            head.marks.append(each.mark._replace(side="below") if is_below else each.mark)
        page.use(each.symbols)
    if page.is_exact:
        _list_numbers(page, chords)
    unread = [] if page.is_exact else page.take({*FINGERS, UNREAD_FINGER})
    if unread := [glyph for glyph in unread if _over_heads([_Printed(Mark("finger"), glyph.box, [])], chords)]:
        message = f"small numbers by the notes are unclear and left out, {len(unread)} on this page"
        page.remark(unread[0].box, message, kind="marks", severity="note")


def _list_numbers(page: WorkingPage, chords: ByPlace[Chord]) -> None:
    """List the digits over or under notes that were read as nothing, such as a trombone's positions."""
    digits = [number for number in numbers_on(page) if len(number.text) == 1 and not number.is_italic]
    digits = [number for number in digits if number.box.height < TALLEST_SP and _is_over_a_note(page, number.box)]
    digits = [
        n for n in digits if n.is_text and _is_at_a_head(page, n, chords) and not _is_of_a_tuplet(page, n.symbols)
    ]
    if digits:
        message = f"numbers by the notes are left out: “{' '.join(number.text for number in digits)}”"
        page.remark(digits[0].box, message, kind="marks", severity="note")


def _is_of_a_tuplet(page: WorkingPage, symbols: list[Glyph | Word]) -> bool:
    return any(chord.tuplets and guess.number == symbols for chord in page.chords for guess in chord.guesses)


def _is_of_a_triplet(page: WorkingPage, three: _Printed) -> bool:
    """On a page with no other fingering, a 3 by three notes is a triplet's, whatever the rhythm made of it."""
    chords = [chord for chord in page.chords if any(guess.number == three.symbols for guess in chord.guesses)]
    if chords and not any(chord.tuplets for chord in chords):
        page.remark(three.box, "a 3 that may be a triplet's or a fingering is left out", chords[0].row, kind="marks")
    return bool(chords)


def _numbers(page: WorkingPage) -> Iterator[_Printed]:
    for glyph in page.named(STRINGS):
        yield _Printed(Mark("string", STRINGS[glyph.name].replace("0", "10")), glyph.box, [glyph])
    for word in (word for word in page.words if len(word.text) == 1 and word.text in _RINGED):
        if _is_over_a_note(page, word.box) and not _is_in_text(page, word):
            yield _Printed(Mark("string", str(_RINGED.index(word.text) + 1)), word.box, [word])
    found = [_Printed(Mark("finger", n.text), n.box, n.symbols) for n in numbers_on(page) if not n.is_text]
    for glyph in page.named(FINGERS):
        found.append(_Printed(Mark("finger", FINGERS[glyph.name]), glyph.box, [glyph]))
    # A scan's italic digits are the tuplet numbers that the detector saw.
    for word in (word for word in page.words if not word.italic and _FINGER.fullmatch(word.text)):
        if not _is_in_text(page, word):
            found.append(_Printed(Mark("finger", word.text), word.box, [word]))
    links = (word for word in page.words if found and word.text in _LINKS)
    found += [_Printed(Mark("finger", word.text), word.box, [word]) for word in links]
    for each in _with_changes(found):
        if each.mark.value.isalpha():
            yield _Printed(Mark("pluck", each.mark.value), each.box, each.symbols)
        elif each.box.height < TALLEST_SP and _FINGER.fullmatch(each.mark.value):
            if _is_over_barline(page, each.box):
                continue
            if not is_framed(page, each.box):
                yield each
            elif each.mark.value in _STRINGS and _is_over_a_note(page, each.box):
                yield _Printed(Mark("string", each.mark.value), each.box, each.symbols)


def _is_over_barline(page: WorkingPage, box: Box) -> bool:
    """Where bars are numbered within the line, the number stands there, however near the notes are."""
    row = page.nearest_row(box.x, box.y)
    is_at_one = any(left - 0.3 < box.right and box.left < right + 0.3 for left, right in row.system.barlines)
    return page.is_exact and box.bottom < row.box.top and is_at_one


def _is_over_a_note(page: WorkingPage, box: Box) -> bool:
    """A rehearsal number stands at a barline instead."""
    system = page.nearest_row(box.x, box.y).system
    return box.x > max(system.bar_at(box.x).left + WIDEST_OFFSET_SP, system.header_right)


def _with_changes(found: list[_Printed]) -> list[_Printed]:
    """Join the digits and dashes that touch, which are a change of finger."""
    joined: list[_Printed] = []
    for each in sorted(found, key=lambda each: each.box.left):
        level = (other for other in joined[-20:] if abs(other.box.y - each.box.y) < 0.4)
        last = next((other for other in level if -0.1 < each.box.left - other.box.right < WIDEST_DIGIT_GAP_SP), None)
        if last and _FINGER.fullmatch(last.mark.value + each.mark.value):
            last.mark, last.box = Mark("finger", last.mark.value + each.mark.value), last.box.joined(each.box)
            last.symbols = [*last.symbols, *each.symbols]
        else:
            joined.append(each)
    return joined


def _is_in_text(page: WorkingPage, word: Word) -> bool:
    """Whether it is a number in a line of words, as in "Verse 2" or "4 = 60". A 1 has little ink for its width."""
    return any(
        max(other.box.left - word.box.right, word.box.left - other.box.right)
        < (2 if other.text.startswith("=") else WIDEST_SPACE + 0.15 * (word.text == "1")) * other.size
        for other in page.words
        if abs(other.baseline - word.baseline) < 0.2 * word.size and other is not word
        if not _FINGER.fullmatch(other.text) and other.text not in "pimac-–"
    )


def _letters(page: WorkingPage) -> list[_Printed]:
    """A lone p is a dynamic and a lone a is a word, so the page must have an i or an m among several."""
    words = [word for word in page.words if word.text in ("p", "i", "m", "a", "c") and not _is_in_text(page, word)]
    if len(words) < LEAST_LETTERS or not any(word.text in "im" for word in words):
        return []
    return [_Printed(Mark("pluck", word.text), word.box, [word]) for word in words]


def _stacked(found: list[_Printed]) -> list[list[_Printed]]:
    stacks: list[list[_Printed]] = []
    for each in sorted(found, key=lambda each: each.box.y):
        in_column = (stack for stack in stacks if abs(stack[-1].box.x - each.box.x) < SAME_COLUMN_SP)
        if stack := next((s for s in in_column if each.box.top - s[-1].box.bottom < WIDEST_STACK_GAP_SP), None):
            stack.append(each)
        else:
            stacks.append([each])
    return stacks


def _beside_heads(stack: list[_Printed], chords: ByPlace[Chord]) -> list[tuple[_Printed, Head]]:
    """Each with the head that it stands level with. Empty unless all do."""
    placed = []
    for each in stack:
        box, gaps = each.box, {}
        for chord in chords.between(box.left - 4, box.right + 4):
            room = SIDE_REACH_SP + ACCIDENTAL_WIDTH_SP * any(head.accidental for head in chord.heads)
            for head in (head for head in chord.heads if abs(head.box.y - box.y) < SAME_LEVEL_SP and not head.fret):
                before, after = chord.box.left - box.right, box.left - chord.box.right
                if -0.2 < before < room or -0.2 < after < SIDE_REACH_SP + 0.7 * chord.dots:
                    # The left is the usual side.
                    gaps[head] = (before / room if before > after else after + 0.3) + abs(head.box.y - box.y)
        if not gaps:
            return []
        placed.append((each, min(gaps, key=gaps.__getitem__)))
    # It may be level with one note by chance, and be centred over another.
    box = union(each.box for each in stack)
    is_over = any(abs(c.middle - box.x) < 0.35 and c.heads and c.distance(box.y) < 2 for c in _near(box, chords))
    return [] if is_over else placed


def _near(box: Box, chords: ByPlace[Chord]) -> list[Chord]:
    return chords.between(box.left - 2.5, box.right + 0.5)


def _over_heads(stack: list[_Printed], chords: ByPlace[Chord]) -> list[tuple[_Printed, Head]]:
    """The stack's fingerings with the heads that it stands over or under, both from the top."""
    box = union(each.box for each in stack)
    costs = {}
    for chord in (chord for chord in _near(box, chords) if chord.heads and not chord.row.is_tablature):
        # Its first digit may be the one over the note.
        offset = min(abs(chord.middle - box.x), abs(chord.middle - box.left - 0.4) + 0.1)
        offset = min(offset, abs(chord.stem.x - box.x) + 0.2) if chord.stem else offset
        distance = min(chord.distance(box.top), chord.distance(box.bottom))
        clear = min(distance, min(chord.row.distance(box.top), chord.row.distance(box.bottom)) + 1)
        if offset < WIDEST_OFFSET_SP and clear < REACH_SP:
            costs[chord] = 2 * offset + distance + abs(chord.box.y - box.y) / 10
    if not costs:
        return []
    nearest = min(costs, key=costs.__getitem__)
    placed: list[tuple[_Printed, Head]] = []
    for name in ("finger", "pluck", "string"):
        own, heads = [each for each in stack if each.mark.name == name], list(nearest.heads)
        if len(own) > len(heads):
            # One stack serves all the voices of the staff.
            voices = (chord for chord in costs if chord.row is nearest.row and abs(chord.x - nearest.x) < 1.5)
            heads = sorted((head for chord in voices for head in chord.heads), key=lambda head: head.box.y)
        if box.y > nearest.box.y:
            heads = heads[-len(own) :]
        placed += [(each, heads[min(n, len(heads) - 1)]) for n, each in enumerate(own)]
    return placed


def _moved(page: WorkingPage, stack: list[_Printed], chords: ByPlace[Chord]) -> list[tuple[_Printed, Head]]:
    """The heads for fingerings that were dragged out of the way, which stand askew to their chord."""
    box = union(each.box for each in stack)

    def distance(chord: Chord) -> float:
        return min(math.hypot(h.box.x - each.box.x, h.box.y - each.box.y) for h in chord.heads for each in stack)

    near = [c for c in chords.between(box.x - 4, box.x + 3) if c.heads and not c.row.is_tablature]
    chord = min(near, key=distance, default=None)
    if not page.is_exact or chord is None or distance(chord) > FARTHEST_MOVE_SP or len(stack) > len(chord.heads):
        return []
    # A bar number stands at its barline, or before the line's first note.
    if len(stack) == 1 and chord.row.distance(box.y) and not _is_over_a_note(page, box):
        return []
    return list(zip(stack, chord.heads if box.y < chord.box.y else chord.heads[-len(stack) :], strict=False))
