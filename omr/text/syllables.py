"""Splitting a lyric word that is printed without hyphens into syllables, by the notes above it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, pairwise

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.performance_words import is_direction
from scorewright.omr.model.symbols import HEADS, Glyph, Word

# How far below its staff a verse may lie, if it has a hyphen and if it has none.
FARTHEST_VERSE_SP, FARTHEST_PLAIN_VERSE_SP = 20.0, 9.0
# How far from its staff a singer's head lies at most, and how far apart those of one chord.
FARTHEST_HEAD_SP, WIDEST_CHORD_SP = 3.0, 1.2
MOST_SYLLABLES, MOST_NOTES = 5, 8
# The cost of a cut that no language would make, and of a less usual one, in staff spaces of misalignment.
ODD_CUT, RARER_CUT = 3.0, 0.7

_VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüœ"
_NUCLEUS = re.compile(f"(?:(?<=q)u)?[{_VOWELS}]+", re.IGNORECASE)
_USUAL_ONSET = re.compile(r"[^\W\d_]|sch|[cptsw]h|[bcdfgpt]r|[bcfgp]l|gn|nh", re.IGNORECASE)
_RARER_ONSET = re.compile(r"s[cklmnptw]r?|sch[lmnrw]|thr|kl|kr|zw|pf|", re.IGNORECASE)
_SILENT_END = re.compile(r"(?:[^aeiouyl]|[aeiouy]l)e\W*$|[^aeiouytd]ed\W*$|[^aeiouyscgxh]es\W*$", re.IGNORECASE)
_ENGLISH = frozenset({"the", "and", "of", "my", "you", "with", "thy", "to", "that", "is"})
_WIDTHS = {**dict.fromkeys("ijltf.,;:!'’", 0.55), **dict.fromkeys("rs", 0.8), **dict.fromkeys("mwMW", 1.55)}


def split_syllables(words: Sequence[Word], glyphs: Sequence[Glyph], staves: Sequence[Staff]) -> list[Word]:
    """Split the lyrics among the words. Lyrics are the words in the style of most of the page's hyphens."""
    styles = Counter((word.size, word.italic) for word in words if word.text == "-")
    is_english = len(_ENGLISH.intersection(word.text.lower() for word in words)) > 1
    sung = max(styles, key=styles.__getitem__, default=None)
    hyphenated = {word.baseline for word in words if word.text == "-"}
    split: list[Word] = []
    for word in words:
        above = [staff for staff in staves if staff.bottom < word.box.y and staff.left < word.box.x < staff.right]
        staff = max(above, key=lambda staff: staff.bottom, default=None)
        is_sung = (word.size, word.italic) == sung and not is_direction(word.text)
        reach = FARTHEST_VERSE_SP if word.baseline in hyphenated else FARTHEST_PLAIN_VERSE_SP
        if is_sung and staff and word.baseline - staff.bottom < reach * staff.space:
            split += _split(word, _notes_over(word, glyphs, staff), staff.space, is_english)
        else:
            split.append(word)
    return split


def _notes_over(word: Word, glyphs: Sequence[Glyph], staff: Staff) -> list[float]:
    reach = FARTHEST_HEAD_SP * staff.space
    places = sorted(
        glyph.box.x
        for glyph in glyphs
        if glyph.name in HEADS
        and word.box.left < glyph.box.x < word.box.right
        and staff.top - reach < glyph.box.y < min(staff.bottom + reach, word.box.top)
    )
    return [x for before, x in pairwise([-staff.space, *places]) if x - before > WIDEST_CHORD_SP * staff.space]


def _split(word: Word, notes: Sequence[float], space: float, is_english: bool) -> Iterator[Word]:
    text = word.text
    nuclei = list(_NUCLEUS.finditer(text))
    if is_english and _SILENT_END.search(text):
        nuclei.pop()
    count = min(len(nuclei), len(notes))
    if count < 2 or len(nuclei) > MOST_SYLLABLES or len(notes) > MOST_NOTES:
        yield word
        return
    ends = [0.0, *accumulate(_WIDTHS.get(letter, 1.3 if letter.isupper() else 1) for letter in text)]
    edges = [word.box.left + end / ends[-1] * word.box.width for end in ends]
    # For each place between two vowels: which gap it is, and what cutting there costs.
    places = {
        cut: (gap, _cut_cost(text[cut : after.start()], text[before.end() : cut]))
        for gap, (before, after) in enumerate(pairwise(nuclei))
        for cut in range(before.end(), after.start() + 1)
    }

    def cost(cuts: tuple[int, ...]) -> float:
        middles = [(edges[start] + edges[end]) / 2 for start, end in pairwise((0, *cuts, len(text)))]
        misses = min(sum(abs(a - b) for a, b in zip(middles, own, strict=True)) for own in combinations(notes, count))
        return misses / space + sum(places[cut][1] for cut in cuts)

    choices = (cuts for cuts in combinations(places, count - 1) if len({places[cut][0] for cut in cuts}) == len(cuts))
    for start, end in pairwise((0, *min(choices, key=cost), len(text))):
        if start and not text[start].isupper():
            yield replace(word, text="-", box=word.box._replace(left=edges[start], right=edges[start] + 1))
        yield replace(word, text=text[start:end], box=word.box._replace(left=edges[start], right=edges[end]))


def _cut_cost(onset: str, coda: str) -> float:
    """The cost of cutting between the consonants that end one syllable and those that start the next."""
    if (onset[:1].isupper() and coda[-1:].islower()) or (coda and coda[-1] == onset):
        return -RARER_CUT
    if (coda[-1:] + onset[:1]).lower() in ("ch", "sh", "th", "ph", "ck"):
        return ODD_CUT
    if _USUAL_ONSET.fullmatch(onset):
        return RARER_CUT if coda and _USUAL_ONSET.fullmatch(coda[-1] + onset) else 0.0
    return (RARER_CUT if onset else 2 * RARER_CUT) if _RARER_ONSET.fullmatch(onset) else ODD_CUT
