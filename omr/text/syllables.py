"""Splitting a lyric word that is printed without hyphens into syllables, by the notes above it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, pairwise

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.grouping import ByPlace, clusters
from scorewright.omr.model.performance_words import NOTICE, is_direction
from scorewright.omr.model.symbols import HEADS, Glyph, Word
from scorewright.omr.text.spelling import letter_width

# How far below its staff a verse may lie, if it has a hyphen and if it has none.
FARTHEST_VERSE_SP, FARTHEST_PLAIN_VERSE_SP = 20.0, 9.0
# How far from its staff a singer's head lies at most, and how far apart those of one chord.
FARTHEST_HEAD_SP, WIDEST_CHORD_SP = 3.0, 1.2
MOST_SYLLABLES, MOST_NOTES = 5, 8
# In a verse this share of the words have a note. On a page with no hyphens, it also has this many words.
LEAST_SUNG_SHARE, LEAST_VERSE_WORDS = 0.8, 5
# The cost of a cut that no language would make, and of a less usual one, in staff spaces of misalignment.
ODD_CUT, RARER_CUT = 3.0, 0.7

# These are matched against letters without their accents. The first kind is a German diphthong before an ending.
_NUCLEUS = re.compile("(?:[ae]u|ei)(?=e[nr]\\b)|(?:(?<=q)u)?[aeiouyæøœı]+")
_USUAL_ONSET = re.compile(r"[^\W\d_]|sch|[cptsw]h|[bcdfgpt]r|[bcfgp]l|gn|nh|[ln]j")
_RARER_ONSET = re.compile(r"s[cklmnptvw][rj]?|sch[lmnrw]|sph|thr|kl|kr|zw|pf|")
_SILENT_END = re.compile(
    r"(?:[^aeiouyl]|[aeiouy]l)e\W*$|(?<![^aeiouyr]r)(?<![^aeiouyl]l)(?<![aeiouytd])ed\W*$|[^aeiouyscgxh]es\W*$"
)
_ENGLISH = re.compile("the|and|of|my|you|with|th[iy]s?|thee|thou|to|that|is|wh(ich|ere|en|o|at)|our|from|by|shall")


def split_syllables(words: Sequence[Word], glyphs: Sequence[Glyph], staves: Sequence[Staff]) -> list[Word]:
    """Split the lyrics among the words. Lyrics are the words in the style of most of the page's hyphens."""
    styles = Counter((word.size, word.italic) for word in words if word.text == "-")
    is_english = len({word.text.lower() for word in words if _ENGLISH.fullmatch(word.text.lower())}) > 1
    sung = max(styles, key=styles.__getitem__, default=None)
    heads = ByPlace((glyph.box for glyph in glyphs if glyph.name in HEADS), lambda box: box.y)
    lines: dict[tuple[float, int], list[Word]] = defaultdict(list)
    for word in words:
        above = [
            n for n, staff in enumerate(staves) if staff.bottom < word.box.y and staff.left < word.box.x < staff.right
        ]
        if above:
            lines[word.baseline, above[-1]].append(word)
    parts: dict[Word, list[Word]] = {}
    for (_, number), line in lines.items():
        staff = staves[number]
        reach = FARTHEST_HEAD_SP * staff.space
        near = heads.between(staff.top - reach, min(staff.bottom + reach, min(word.box.top for word in line)))
        notes = [chord[0].x for chord in clusters(near, lambda box: box.x, WIDEST_CHORD_SP * staff.space)]
        line = [word for word in line if (word.size, word.italic) == sung or not (sung or word.italic)]
        if line and _is_verse(line, notes, staff, has_known_style=bool(sung)):
            for word in (word for word in line if not is_direction(word.text)):
                own = [x for x in notes if word.box.left < x < word.box.right]
                parts[word] = list(_split(word, own, staff.space, is_english))
    return [part for word in words for part in parts.get(word, [word])]


def _is_verse(line: Sequence[Word], notes: Sequence[float], staff: Staff, has_known_style: bool) -> bool:
    """A poem or a notice under the music has more words than there are notes over it."""
    distance = (line[0].baseline - staff.bottom) / staff.space
    if NOTICE.search(" ".join(word.text for word in line)):
        return False
    has_hyphen = any(word.text == "-" and before.text[-1].isalpha() for before, word in pairwise(line))
    if has_hyphen and distance < FARTHEST_PLAIN_VERSE_SP:
        return True
    texts = [word.box for word in line if word.text not in "-_"]
    under_notes = sum(any(box.left - staff.space / 2 < x < box.right + staff.space / 2 for x in notes) for box in texts)
    spanned = sum(line[0].box.left - staff.space < x < line[-1].box.right + staff.space for x in notes)
    if under_notes < LEAST_SUNG_SHARE * len(texts) or LEAST_SUNG_SHARE * len(texts) > spanned:
        return False
    if has_hyphen:
        return distance < FARTHEST_VERSE_SP
    return distance < FARTHEST_PLAIN_VERSE_SP and (has_known_style or len(texts) >= LEAST_VERSE_WORDS)


def _split(word: Word, notes: Sequence[float], space: float, is_english: bool) -> Iterator[Word]:
    text = word.text
    plain = "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)
    nuclei = list(_NUCLEUS.finditer(plain.lower()))
    if is_english and len(nuclei) > 1 and _SILENT_END.search(text.lower()):
        nuclei.pop()
    count = min(len(nuclei), len(notes))
    if count < 2 or len(nuclei) > MOST_SYLLABLES or len(notes) > MOST_NOTES:
        yield word
        return
    ends = [0.0, *accumulate(map(letter_width, text))]
    edges = [word.box.left + end / ends[-1] * word.box.width for end in ends]
    # For each place between two vowels: which gap it is, and what cutting there costs.
    places = {
        cut: (gap, _cut_cost(plain[cut : after.start()], plain[before.end() : cut], is_english))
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


def _cut_cost(onset: str, coda: str, is_english: bool) -> float:
    """The cost of cutting between the consonants that end one syllable and those that start the next."""
    if (onset[:1].isupper() and coda[-1:].islower()) or (coda and coda[-1] == onset):
        return -RARER_CUT
    onset, coda = onset.lower(), coda.lower()
    if onset == "ck" and not is_english:
        return 0.0
    if coda[-1:] + onset[:1] in ("ch", "sh", "th", "ph", "ck"):
        return ODD_CUT
    if _USUAL_ONSET.fullmatch(onset):
        return RARER_CUT if coda and _USUAL_ONSET.fullmatch(coda[-1] + onset) else 0.0
    return (RARER_CUT if onset else 2 * RARER_CUT) if _RARER_ONSET.fullmatch(onset) else ODD_CUT
