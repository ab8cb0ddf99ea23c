"""Reading the words of a scanned page: titles, part names, directions, chord symbols and lyrics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import fmean, median

from scorewright.ingest.arrays import Gray
from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.symbols import Box, Word, union
from scorewright.omr.text.blobs import Blobs, find_blobs
from scorewright.omr.text.lines import Line, find_lines
from scorewright.omr.text.recogniser import Character, recognise
from scorewright.omr.text.spelling import respelled, restore_dots, width_of, with_beat
from scorewright.omr.text.strips import GAP, LETTER_HEIGHT, Chunk, chunk_of, split_line, strips_of
from scorewright.omr.text.style import is_bold, is_italic, size_of, unify_styles

# For a word alone, and for one in a line of others that are sure.
MIN_CONFIDENCE, MIN_CONFIDENCE_IN_LINE = 0.8, 0.3
MIN_SURE_WORDS = 3
# In ems. A longer dash is an extender.
LONGEST_HYPHEN, FARTHEST_HYPHEN = 1.0, 3.0
WIDEST_FIGURE_GAP = 0.3
# Fewer letters do not show their own slant.
LEAST_STYLED_LETTERS = 5


def read_words(image: Gray, staves: Sequence[Staff]) -> list[Word]:
    """The page's words, in its pixels. A hyphen is a word of its own, and a line's words share their baseline."""
    if not staves:
        return []
    space = median(staff.space for staff in staves)
    blobs = find_blobs(image, staves, space)
    words = [word for line in find_lines(blobs.found, space) for word in _read_line(line, image, blobs)]
    restore_dots(words)
    unify_styles(words)
    return words


def _read_line(line: Line, image: Gray, blobs: Blobs) -> list[Word]:
    groups, dashes = split_line(line)
    chunks = [chunk_of(group, line, image, blobs.labels) for group in groups]
    read: dict[Chunk, list[Word]] = {}
    for strip, batch in strips_of(chunks):
        characters = recognise(strip)
        for chunk in batch:
            own = [c for c in characters if -GAP / 2 <= c.x - chunk.offset < chunk.picture.shape[1] + GAP / 2]
            read[chunk] = list(_words_of(chunk, own, line.baseline_at(chunk.box.x)))
    sure = sum(width_of(w.text) > 1 and w.confidence > MIN_CONFIDENCE for words in read.values() for w in words)
    least = MIN_CONFIDENCE_IN_LINE if sure >= MIN_SURE_WORDS else MIN_CONFIDENCE
    read = {chunk: [word for word in words if word.confidence >= least] for chunk, words in read.items()}
    read = {chunk: words for chunk, words in read.items() if any(map(str.isalnum, _text(words))) or "=" in _text(words)}
    if not read:
        return []
    main = _set_styles(read, line)
    words = _rejoined([word for words in read.values() for word in words])
    for word, following in zip(words, [*(word.text for word in words[1:]), ""], strict=True):
        word.text = respelled(with_beat(word.text, following), may_be_sung=sure >= MIN_SURE_WORDS and not word.italic)
    if sure:
        level = [rule for rule in blobs.rules if abs(rule.y - line.baseline_at(rule.left)) < 0.2 * main.size]
        words += _dashes([dash.box for dash in dashes] + level, words, main)
    baseline = median(run.baseline for run in line.runs for _ in run.blobs)
    for word in words:
        word.baseline = baseline
    return sorted(words, key=lambda word: word.box.left)


def _rejoined(words: Sequence[Word]) -> list[Word]:
    """Join punctuation and digits to the word before, since old type sets them apart."""
    joined = list(words[:1])
    for word in words[1:]:
        last, gap = joined[-1], (word.box.left - joined[-1].box.right) / word.size
        are_figures = last.text[-1].isdigit() and word.text[0].isdigit() and gap < WIDEST_FIGURE_GAP
        if are_figures or (not word.text.strip(",.;:!?") and last.text != "-"):
            joined[-1] = replace(last, text=last.text + word.text, box=last.box.joined(word.box))
        else:
            joined.append(word)
    return joined


def _dashes(boxes: Sequence[Box], words: Sequence[Word], main: Word) -> list[Word]:
    """The first hyphen or extender after each word. Later ones add nothing, and may be specks."""
    found = []
    for word, following in zip(words, [*words[1:], None], strict=True):
        end = following.box.left if following else word.box.right + FARTHEST_HYPHEN * main.size
        box = min((box for box in boxes if word.box.x < box.left < end), default=None)
        if box and word.text[-1] not in ".=":
            found.append(replace(main, text="-" if box.width < LONGEST_HYPHEN * main.size else "_", box=box))
    return found


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _words_of(chunk: Chunk, characters: Sequence[Character], baseline: float) -> Iterator[Word]:
    """The chunk's words, split where the recogniser saw a space or a hyphen."""
    letters: list[Character] = []
    left = chunk.box.left
    for index, character in enumerate(characters):
        after = characters[index + 1] if index + 1 < len(characters) else None
        is_hyphen = character.text in "-_" or (character.text == "." and _is_syllable_break(letters, after))
        if character.text != " " and not is_hyphen:
            letters.append(character)
            if character.text not in ",;!?" or not (after and after.text.isalpha()):
                continue
        if letters and after:
            cut = _gap_between(chunk, chunk.page_x(letters[-1].x), chunk.page_x(after.x))
            yield _word(chunk, letters, left, cut, baseline)
            letters, left = [], cut
        if is_hyphen:
            x, half = left if after else chunk.box.right, chunk.box.height / 10
            yield Word("-", Box(x - half, baseline - 3 * half, x + half, baseline - 2 * half), baseline, 0)
    if letters:
        yield _word(chunk, letters, left, chunk.box.right, baseline)


def _is_syllable_break(before: Sequence[Character], after: Character | None) -> bool:
    return bool(before and after and before[-1].text.isalpha() and after.text.islower())


def _gap_between(chunk: Chunk, low: float, high: float) -> float:
    rights = accumulate((blob.box.right for blob in chunk.blobs), max)
    gaps = [
        (blob.box.left - right, (blob.box.left + right) / 2)
        for right, blob in zip(rights, chunk.blobs[1:], strict=False)
    ]
    return max(((width, x) for width, x in gaps if low <= x <= high), default=(0, (low + high) / 2))[1]


def _word(chunk: Chunk, letters: Sequence[Character], left: float, right: float, baseline: float) -> Word:
    boxes = [blob.box for blob in chunk.blobs if blob.box.left < right and blob.box.right > left] or [chunk.box]
    ink = union(boxes)
    box = Box(max(left, ink.left), ink.top, min(right, ink.right), ink.bottom)
    confidence = fmean([letter.confidence for letter in letters if letter.text.isalnum()] or [letters[0].confidence])
    return Word("".join(letter.text for letter in letters), box, baseline, 0, confidence=confidence)


def _set_styles(read: dict[Chunk, list[Word]], line: Line) -> Word:
    """Style each chunk, since a direction in italics may share a verse's line. Returns a word in the main style."""
    usual = is_italic([chunk.picture for chunk in read])
    slanted = {
        chunk: is_italic([chunk.picture]) if len(_text(words)) >= LEAST_STYLED_LETTERS else usual
        for chunk, words in read.items()
    }
    for italic in set(slanted.values()):
        chunks = [chunk for chunk in read if slanted[chunk] == italic]
        words = [word for chunk in chunks for word in read[chunk]]
        size = size_of([word for word in words if word.text != "-"])
        bold = is_bold([chunk.picture for chunk in chunks], size * LETTER_HEIGHT / line.height)
        for word in words:
            word.size, word.italic, word.bold = size, italic, bold
    return read[min(read, key=lambda chunk: slanted[chunk] != usual)][0]
