"""Words on one baseline, joined into phrases."""

from dataclasses import dataclass

from scorewright.omr.assemble.common.model import WorkingPage
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.scripts import is_right_to_left
from scorewright.omr.model.symbols import Box, Glyph, Word, union

# In ems.
MAX_WORD_GAP, MAX_INK_GAP = 0.7, 1.0
MAX_LINE_GAP = 1.5
MIN_SPACE, MIN_INK_SPACE = 0.12, 0.17
_IN_TEXT = {"flat": "♭", "sharp": "♯", "natural": "♮"}


@dataclass(eq=False)
class Phrase:
    words: list[Word]

    @property
    def text(self) -> str:
        runs = split_runs(self.words, lambda run, word: not _is_spaced(run[-1], word))
        texts = ["".join(word.text for word in run) for run in runs]
        return " ".join(reversed(texts) if is_right_to_left(self.main.text) else texts)

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @property
    def main(self) -> Word:
        return max(self.words, key=lambda word: word.box.width)


def phrases_of(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for word in sorted(words, key=lambda word: word.box.left):
        if phrase := next((phrase for phrase in reversed(phrases) if _goes_on(phrase.words[-1], word)), None):
            phrase.words.append(word)
        else:
            phrases.append(Phrase([word]))
    return sorted(phrases, key=lambda phrase: (round(phrase.words[0].baseline), phrase.box.left))


def lines_of(words: list[Word]) -> list[Phrase]:
    """The lines of a heading or a poem: phrases that may be spaced widely, or follow a hanging number."""
    lines: list[Phrase] = []
    for phrase in sorted(phrases_of(words), key=lambda phrase: phrase.box.left):
        if line := next((line for line in lines if _is_same_line(line, phrase)), None):
            line.words += phrase.words
        else:
            lines.append(phrase)
    return sorted(lines, key=lambda line: (round(line.main.baseline), line.box.left))


def _is_same_line(line: Phrase, phrase: Phrase) -> bool:
    last, word = line.words[-1], phrase.words[0]
    is_alike = abs(last.baseline - word.baseline) < 0.2 * word.size and abs(last.size - word.size) < 0.2 * word.size
    return is_alike and word.box.left - last.box.right < MAX_LINE_GAP * word.size and not line.text.isdecimal()


def _is_spaced(before: Word, word: Word) -> bool:
    """By the advances where they are known, since an f or a J leans over the space."""
    if before.text.isdecimal() and word.text[0].isupper() and word.baseline - before.baseline > 0.2 * word.size:
        # A footnote's raised number.
        return True
    right = before.box.left + max((end for _, end in before.extents), default=1) * before.box.width
    left = word.box.left + min((start for start, _ in word.extents), default=0) * word.box.width
    return left - right > (MIN_SPACE if word.extents and before.extents else MIN_INK_SPACE) * max(
        word.size, before.size
    )


def _goes_on(before: Word, word: Word) -> bool:
    size, gap, rise = max(before.size, word.size), word.box.left - before.box.right, before.baseline - word.baseline
    if abs(rise) < 0.2 * size:
        # A piece's large number is no part of the words beside it.
        is_apart = size > 2 * min(before.size, word.size) and gap > 0.2 * size
        # Scanned words are measured by their ink, and old plates space them widely.
        are_scanned_words = (
            not word.extents
            and before.text[-2:].isalpha()
            and word.text[:2].isalpha()
            and min(len(before.text), len(word.text)) > 2
        )
        return -0.3 * size < gap < (MAX_INK_GAP if are_scanned_words else MAX_WORD_GAP) * size and not is_apart
    # A raised figure or sign. Smaller words as far below are the next line's.
    if word.size < before.size and rise < -0.35 * size:
        return False
    return abs(rise) < 0.6 * size and -0.1 * size < gap < 0.25 * size


def take_signs_into_words(page: WorkingPage) -> None:
    """Turn accidentals that stand in a line of text into words of that text."""
    used: list[Glyph] = []
    for glyph in sorted(page.named(_IN_TEXT), key=lambda glyph: glyph.box.left):
        box = glyph.box
        level = (word for word in page.words if word.box.top - 1 < box.y < word.baseline + 0.5)
        if host := next((word for word in level if -0.3 < box.left - word.box.right < 0.8), None):
            page.words.append(Word(_IN_TEXT[glyph.name], box, host.baseline, host.size, host.italic, host.bold))
            used.append(glyph)
    page.use(used)
