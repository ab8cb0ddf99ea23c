"""Spells a text font whose codes are missing or do not match its glyphs.

The font's own glyph names and character map are tried first, then the old eight-bit encodings, and last the shapes.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray
from scorewright.omr.model.grouping import clusters, split_runs
from scorewright.omr.model.scripts import is_wide
from scorewright.omr.pdf.content.fonts import NO_TEXT
from scorewright.omr.pdf.content.ink import Character, Face
from scorewright.omr.pdf.glyphs.alphabets import LATIN, LetterShape, script_of
from scorewright.omr.pdf.glyphs.shapes import FARTHEST
from scorewright.omr.text.recogniser import STRIP_HEIGHT, recognise
from scorewright.omr.text.recogniser import Character as Recognised

# How many of a font's commonest glyphs must mostly agree with their codes.
SAMPLED = 8
# A code disagrees with a shape that is this much further from its letter than from the nearest one.
DISAGREEING = 1.2
# The share of its glyphs that another encoding must explain.
LEAST_AGREEMENT = 0.85
# Windows fonts for Cyrillic, Greek and Hebrew had their letters at the codes of Latin ones with accents.
OLD_ENCODINGS = ("cp1251", "cp1253", "cp1255", "koi8_r")
# The confidence of a letter that is known only by its shape.
BY_SHAPE = 0.7
# The recogniser's strips: pixels to the em, the baseline's height, and the most words.
EM_PIXELS, BASELINE_PIXELS, STRIP_WORDS = 34, 35, 12
# In ems. Lower glyphs are punctuation, which the recogniser often passes over.
WORD_GAP, LOWEST_LETTER = 0.15, 0.3
# How often each glyph is shown to the recogniser, the most words shown in all, and the least confidence that counts.
SHOWINGS, MOST_WORDS, SURE = 3, 400, 0.6
STROKES = frozenset("1Il")
LIGATURES = ("ff", "fi", "fl", "ft", "fj", "fb", "fh", "fk", "ffi", "ffl", "Th", "ct", "st", "tt", "ti", "tti")
# In ems.
LEAST_LIGATURE = 0.45


class Spelled(NamedTuple):
    text: str
    confidence: float = 1.0


def respell(characters: Sequence[Character]) -> dict[Face, Spelled]:
    """What each glyph of one text font spells. Those whose codes are right are left out."""
    counts = Counter(character.face for character in characters)
    examples = {character.face: character for character in characters}
    sample = {face: LetterShape(examples[face]) for face, _ in counts.most_common(SAMPLED)}
    votes = [_agrees(face.code.text, face, shape) for face, shape in sample.items()]
    if votes.count(False) <= votes.count(True):
        return _ligatures(characters, [face for face in counts if _has_no_text(face)])
    shapes = {face: sample.get(face) or LetterShape(examples[face]) for face in counts}
    for texts in _other_codes(list(counts)):
        votes = [_agrees(texts[face], face, shapes[face]) for face in counts]
        if votes.count(False) <= (1 - LEAST_AGREEMENT) * len(votes) and (
            True in votes or any(map(is_wide, texts.values()))
        ):
            return {face: Spelled(text) for face, text in texts.items() if text != NO_TEXT}
    script = script_of({shapes[face]: count for face, count in counts.items()})
    has_words = len(counts) > 3 or any(shape.least_distance > FARTHEST for shape in shapes.values())
    recognised = _recognised(characters) if script == LATIN and has_words else {}
    # Handwritten and ornate letters are far from every shape in the table.
    confirmed = [face for face, text in recognised.items() if text.lower() == face.code.text.lower()]
    if 2 * len(confirmed) > len(recognised):
        return {}
    return {face: _by_shape(shapes[face], script, recognised.get(face)) for face in counts}


def _has_no_text(face: Face) -> bool:
    return unicodedata.category(face.code.text[0]) in ("Co", "Cc") or face.code.text == NO_TEXT


def _ligatures(characters: Sequence[Character], unknown: list[Face]) -> dict[Face, Spelled]:
    """Qt, and so MuseScore and Dorico, give no text for a ligature that has no character of its own."""
    found: dict[Face, Spelled] = {}
    for word in _words(characters) if unknown else ():
        own = [index for index, each in enumerate(word) if each.face in unknown]
        if len(own) != 1 or (face := word[own[0]].face) in found:
            continue
        before, after = ("".join(each.face.code.text for each in part) for part in (word[: own[0]], word[own[0] + 1 :]))
        if not any(letter.islower() for letter in before[-1:] + after[:1]) or face.code.advance < LEAST_LIGATURE:
            continue
        text, distance = LetterShape(word[own[0]]).nearest(LATIN)
        text = unicodedata.normalize("NFKC", text)
        if text not in LIGATURES or distance > FARTHEST - 0.6:
            read = "".join(letter.text for letter in recognise(_strip([word])[0])).strip()
            text = read[len(before) : len(read) - len(after)]
        if text in LIGATURES:
            found[face] = Spelled(text)
    return found


def _agrees(text: str, face: Face, shape: LetterShape) -> bool | None:
    """Whether the glyph looks like `text`. None if its shape cannot tell."""
    advance = face.code.advance / face.font.em
    if text == NO_TEXT or unicodedata.category(text[0]) in ("Cc", "Cn"):
        return False
    if is_wide(text):
        is_another = face.font.number_of(text[0]) not in (0, face.code.number)
        return False if is_another or 0 < advance < 0.8 else None
    excess = shape.excess(text)
    if shape.least_distance > FARTHEST:
        is_square = 0.95 < advance < 1.05 and shape.height > 0.7
        return False if is_square and (excess is not None or text.isalpha()) else None
    if excess is None:
        # Dingbats and private codes, on what is plainly a letter.
        is_letter = shape.least_distance < FARTHEST / 2 and shape.height > LOWEST_LETTER
        return False if is_letter and not text[0].isalpha() else None
    return excess < DISAGREEING


def _other_codes(faces: list[Face]) -> Iterator[dict[Face, str]]:
    yield {face: face.code.named or NO_TEXT for face in faces}
    mapped = faces[0].font.character_map()
    yield {face: mapped.get(face.code.number, NO_TEXT) for face in faces}
    for encoding in ("cp1252", *OLD_ENCODINGS):
        yield {face: _decoded(face.code.text, encoding) for face in faces}


def _decoded(text: str, encoding: str) -> str:
    """A symbol font's bytes arrive moved to U+F000."""
    if len(text) == 1 and "\uf020" <= text <= "\uf0ff":
        return bytes([ord(text) - 0xF000]).decode(encoding, "replace")
    return text.encode("cp1252", "ignore").decode(encoding, "replace") or NO_TEXT


def _by_shape(shape: LetterShape, script: str, recognised: str | None) -> Spelled:
    text, distance = shape.nearest(script)
    # Strokes with no context, and letters seen once, are where the recogniser slips.
    is_slip = recognised and ({text, recognised} <= STROKES or (shape.excess(recognised) or 0) > DISAGREEING)
    is_plain = distance < FARTHEST / 2
    if recognised and (shape.height > LOWEST_LETTER or distance > FARTHEST) and not (is_slip and is_plain):
        return Spelled(recognised, BY_SHAPE)
    return Spelled(text, BY_SHAPE) if distance < FARTHEST else Spelled(NO_TEXT, 0.0)


def _recognised(characters: Sequence[Character]) -> dict[Face, str]:
    """Draw a few words for each glyph, and take what the recogniser most often reads in its place."""
    votes: dict[Face, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    words = _words_to_show(characters)
    for start in range(0, len(words), STRIP_WORDS):
        strip, middles = _strip(words[start : start + STRIP_WORDS])
        letters = [letter for letter in recognise(strip, any_script=True) if letter.text.strip()]
        for word in words[start : start + STRIP_WORDS]:
            left, right = middles[word[0]] - 0.6 * EM_PIXELS, middles[word[-1]] + 0.6 * EM_PIXELS
            for face, text, weight in _pair(word, [each for each in letters if left < each.x < right], middles):
                votes[face][text] += weight
    return {face: max(own, key=own.__getitem__) for face, own in votes.items()}


def _pair(
    word: list[Character], letters: list[Recognised], middles: Mapping[Character, float]
) -> Iterator[tuple[Face, str, float]]:
    """Each glyph of a word with what was read for it, and the weight of that vote."""
    if len(letters) == len(word):
        yield from ((a.face, b.text, b.confidence) for a, b in zip(word, letters, strict=True) if b.confidence > SURE)
        return
    # The recogniser places its letters only roughly.
    read: dict[Character, str] = defaultdict(str)
    for letter in (letter for letter in letters if letter.confidence > SURE):
        read[min(word, key=lambda each: abs(middles[each] - letter.x))] += letter.text
    yield from ((each.face, text, 0.3) for each, text in read.items() if len(text) == 1 or text in LIGATURES)


def _em(character: Character) -> float:
    return character.matrix.scale * character.face.font.em


def _words(characters: Sequence[Character]) -> list[list[Character]]:
    level = [each for each in characters if abs(each.matrix.b) < 0.01 * abs(each.matrix.a)]
    return [
        word
        for line in clusters(level, lambda each: each.matrix.f, 0.5)
        for word in split_runs(
            sorted(line, key=lambda each: each.box.x),
            lambda run, each: each.box.left - run[-1].box.right < WORD_GAP * _em(each),
        )
    ]


def _words_to_show(characters: Sequence[Character]) -> list[list[Character]]:
    shown: Counter[Face] = Counter()
    chosen = []
    for word in sorted(_words(characters), key=len, reverse=True):
        if any(shown[each.face] < SHOWINGS for each in word):
            shown.update(each.face for each in word)
            chosen.append(word)
    return chosen[:MOST_WORDS]


def _strip(words: list[list[Character]]) -> tuple[Gray, Mapping[Character, float]]:
    """The words side by side as the recogniser takes them, and the x of each character's middle."""
    outlines, middles, x = [], {}, EM_PIXELS / 2
    for word in words:
        scale, origin = EM_PIXELS / _em(word[0]), complex(word[0].box.left, word[0].matrix.f)
        for each in word:
            points = [np.array(contour.mapped(each.matrix).points) for contour in each.face.contours]
            outlines.append([(ring - origin) * scale + complex(x, BASELINE_PIXELS) for ring in points])
            middles[each] = x + (each.box.x - origin.real) * scale
        x += (word[-1].box.right - origin.real) * scale + EM_PIXELS / 2
    # Drawn larger and then shrunk, for smooth edges.
    picture = np.full((4 * STRIP_HEIGHT, 4 * round(x)), 255, np.uint8)
    for rings in outlines:
        cv2.fillPoly(
            picture, [np.rint(4 * ring.view(np.float64).reshape(-1, 2)).astype(np.int32) for ring in rings], (0,)
        )
    return np.asarray(cv2.resize(picture, (round(x), STRIP_HEIGHT), interpolation=cv2.INTER_AREA), np.uint8), middles
