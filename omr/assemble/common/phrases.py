"""Words on one baseline, joined into phrases."""

from dataclasses import dataclass

from scorewright.omr.assemble.common.model import WorkingPage
from scorewright.omr.model.grouping import clusters
from scorewright.omr.model.symbols import Box, Glyph, Word, union

# In ems.
MAX_WORD_GAP = 0.7
MIN_SPACE = 0.12
_IN_TEXT = {"flat": "♭", "sharp": "♯", "natural": "♮"} | {f"metronome-{n}": str(n) for n in (1, 2, 4, 8, 16)}


@dataclass(eq=False)
class Phrase:
    words: list[Word]

    @property
    def text(self) -> str:
        text = self.words[0].text
        for before, word in zip(self.words, self.words[1:], strict=False):
            if word.box.left - before.box.right > MIN_SPACE * max(word.size, before.size) * 1.4:
                text += " "
            text += word.text
        return text

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @property
    def main(self) -> Word:
        return max(self.words, key=lambda word: word.box.width)


def baselines(words: list[Word]) -> list[list[Word]]:
    """Group words into lines, from the top, each sorted from the left."""
    lines = clusters(words, lambda word: word.baseline, 0.15)
    return [sorted(line, key=lambda word: word.box.left) for line in lines]


def phrases_of(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for word in sorted(words, key=lambda word: word.box.left):
        if phrase := next((phrase for phrase in reversed(phrases) if _goes_on(phrase.words[-1], word)), None):
            phrase.words.append(word)
        else:
            phrases.append(Phrase([word]))
    return sorted(phrases, key=lambda phrase: (round(phrase.words[0].baseline), phrase.box.left))


def _goes_on(before: Word, word: Word) -> bool:
    size, gap, rise = max(before.size, word.size), word.box.left - before.box.right, before.baseline - word.baseline
    if abs(rise) < 0.2 * size:
        return -0.3 * size < gap < MAX_WORD_GAP * size
    # A raised figure or sign.
    return abs(rise) < 0.6 * size and -0.1 * size < gap < 0.25 * size


def take_signs_into_words(page: WorkingPage) -> None:
    """Turn accidentals and notes that stand in a line of text into words of that text."""
    used: list[Glyph] = []
    for glyph in sorted(page.named({*_IN_TEXT, "dot", "head-black", "head-half"}), key=lambda glyph: glyph.box.left):
        box = glyph.box
        level = [word for word in page.words if word.box.top - 1 < box.y < word.baseline + 0.5]
        before = [word for word in level if -0.3 < box.left - word.box.right < 0.8]
        after = [word for word in level if word.text.startswith("=") and -0.3 < word.box.left - box.right < 3]
        if after and glyph.name not in ("flat", "sharp", "natural"):
            host = after[0]
            text = {"dot": ".", "head-black": "4", "head-half": "2"}.get(glyph.name) or _IN_TEXT[glyph.name]
        elif before and glyph.name in ("flat", "sharp", "natural"):
            host, text = before[0], _IN_TEXT[glyph.name]
        else:
            continue
        page.words.append(Word(text, box, host.baseline, host.size, host.italic, host.bold))
        used.append(glyph)
    page.use(used)
