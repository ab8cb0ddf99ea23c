"""Lines of syllables under a staff, verse by verse, each syllable on its note."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from scorewright.core.score.model import Lyric
from scorewright.omr.assemble.common.model import Chord, Row, WorkingPage
from scorewright.omr.assemble.common.phrases import baselines
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.performance_words import NOTICE, is_direction
from scorewright.omr.model.symbols import Stroke, Word

HYPHENS = "-‐‑–\u00ad"
MAX_FIRST_VERSE_DISTANCE = 9
MAX_VERSE_PITCH = 4.5
MAX_VERSES = 20
# A syllable that was recognised with less confidence is doubted.
SURE_SYLLABLE = 0.9
# How far a syllable may be off its note, and the share of a line's words that must be nearer.
MAX_MISS = 0.9
MIN_SUNG_SHARE = 0.6
MAX_MISS_ON_SCAN = 1.5
# The cost of two words under one note, in staff spaces of miss.
SHARED_NOTE, SHARED_NOTE_ON_SCAN = 0.6, 4.0

_Style = tuple[float, bool, bool]


def read_lyrics(pages: list[WorkingPage]) -> None:
    lines = [(page, row, words) for page in pages for row, words in _candidates(page)]
    # Long lines show which font style the lyrics have, and short lines are recognised by it.
    styles = Counter(_style(word) for _, row, words in lines if _is_plainly_sung(row, words) for word in words)
    for page, row, line in lines:
        words = [word for word in line if styles[_style(word)] > 2 or word.text in HYPHENS]
        syllables = [word for word in words if word.text not in HYPHENS]
        reach = row.verses[-1] + MAX_VERSE_PITCH if row.verses else row.box.bottom + MAX_FIRST_VERSE_DISTANCE
        if not syllables or syllables[0].baseline > reach or len(row.verses) >= MAX_VERSES:
            continue
        is_short = len(syllables) < 4 or syllables[0].italic
        if _sung_share(row, syllables) < MIN_SUNG_SHARE or (is_short and _is_direction(words)):
            continue
        row.verses.append(syllables[0].baseline)
        _set_line(page, row, words, len(row.verses))


def _candidates(page: WorkingPage) -> list[tuple[Row, list[Word]]]:
    found: list[tuple[Row, list[Word]]] = []
    for line in baselines(page.words):
        if NOTICE.search(" ".join(word.text for word in line)):
            continue
        by_row: dict[Row, list[Word]] = defaultdict(list)
        for word in line:
            above, below = page.rows_around(word.box.x, word.box.y)
            if above and word.box.y > above.box.bottom and word.box.right > above.box.left:
                if below and word.baseline > below.box.top:
                    continue
                by_row[above] += _split(word)
        found += by_row.items()
    return found


def _split(word: Word) -> list[Word]:
    """Split a word at its hyphens, since close syllables are printed with their hyphen as one word."""
    pieces = [piece for piece in re.split(f"([{HYPHENS}])", word.text) if piece]
    if len(pieces) == 1:
        return [word]
    widths = [0.6 if piece in HYPHENS else len(piece) for piece in pieces]
    scale, left, words = word.box.width / sum(widths), word.box.left, []
    for piece, width in zip(pieces, widths, strict=True):
        words.append(replace(word, text=piece, box=word.box._replace(left=left, right=left + width * scale)))
        left += width * scale
    return words


def _style(word: Word) -> _Style:
    return round(word.size, 1), word.italic, word.bold


def _sung_chords(row: Row) -> list[Chord]:
    return [chord for chord in row.chords if chord.heads and not chord.grace]


def _miss(word: Word, chord: Chord) -> float:
    """How far a syllable is from centred on the note, or from starting at it. Its punctuation may hang outside."""
    box = word.box
    hanging = box.width * (1 - len(word.text.rstrip(",.;:!?")) / len(word.text)) / 4
    return min(abs(box.x - chord.middle), abs(box.x - hanging - chord.middle), abs(box.left - chord.x) + 0.1)


def _sung_share(row: Row, words: list[Word]) -> float:
    chords = _sung_chords(row)
    words = [word for word in words if not re.fullmatch(r"\d+\.", word.text)]
    limit = MAX_MISS if row.system.page.is_exact else MAX_MISS_ON_SCAN
    return sum(any(_miss(word, chord) < limit for chord in chords) for word in words) / max(len(words), 1)


def _is_plainly_sung(row: Row, line: list[Word]) -> bool:
    words = [word for word in line if any(letter.isalpha() for letter in word.text)]
    below = row.system.page.rows_around(line[0].box.x, line[0].box.y)[1]
    is_near = line[0].baseline < row.box.bottom + MAX_FIRST_VERSE_DISTANCE
    is_chords = below is not None and all(
        re.fullmatch(r"[A-G][^a-z]*(m|maj|dim|sus|aug)?[^a-z]*", w.text) for w in words
    )
    sung = len(words) > 2 and is_near and not is_chords and _sung_share(row, words) > 0.75
    return sung and not _is_direction(words)


def _is_direction(words: list[Word]) -> bool:
    texts = [word.text for word in words if word.text not in HYPHENS]
    has_hyphen = len(texts) < len(words) and not words[0].italic
    return not has_hyphen and 2 * sum(is_direction(text) or text.isdecimal() for text in texts) > len(texts)


def _set_line(page: WorkingPage, row: Row, words: list[Word], verse: int) -> None:
    baseline = words[0].baseline
    rules = [s for s in page.lines if -0.9 < s.start.y - baseline < 0.4 and abs(s.start.y - s.end.y) < 0.05]
    hyphens = [w.box.x for w in words if w.text in HYPHENS]
    hyphens += [rule.start.x + 0.1 for rule in rules if rule.start.y < baseline - 0.25]
    extenders = [w.box.left + 0.1 for w in words if not w.text.strip("_")]
    extenders += [rule.start.x + 0.3 for rule in rules if rule.start.y >= baseline - 0.25]
    syllables = [word for word in words if word.text not in HYPHENS and word.text.strip("_")]
    sung = list(_align(syllables, _chords_with_words(row)).items())
    for (chord, own), later in zip(sung, [*(own[0].box.left for _, own in sung[1:]), row.box.right + 1], strict=True):
        right = own[-1].box.right - 0.2
        text = " ".join(word.text for word in own)
        hyphen = any(right < x < later for x in hyphens)
        extends = not hyphen and (text.endswith("_") or any(right < x < later for x in extenders))
        chord.lyrics.append(Lyric(verse, tuple(text.rstrip("_").split("‿")), hyphen, extends))
        for word in own:
            if word.confidence < SURE_SYLLABLE:
                page.remark(word.box, f"the syllable “{word.text}” is unclear, and may be misread", row, kind="words")
    used: list[Word | Stroke] = [w for w in page.words if any(_holds(w, piece) for piece in words)]
    page.use([*used, *rules])


def _holds(word: Word, piece: Word) -> bool:
    return word.baseline == piece.baseline and word.box.left <= piece.box.x <= word.box.right


def _chords_with_words(row: Row) -> list[Chord]:
    """One chord for each onset. Where voices sing together, the upper one carries the words."""
    columns = split_runs(_sung_chords(row), lambda run, c: run[0].bar is c.bar and run[0].onset == c.onset)
    return [max(column, key=lambda chord: (chord.lean, -chord.box.y)) for column in columns]


def _align(words: list[Word], chords: list[Chord]) -> dict[Chord, list[Word]]:
    """Assign the words to chords, in order. Words that stand only a space apart may share a note."""
    if not chords:
        return {}
    # Old plates set words by eye, so there a miss says less.
    sharing = SHARED_NOTE if chords[0].row.system.page.is_exact else SHARED_NOTE_ON_SCAN
    # For each count of words, by the last chord used: the cost, and the words of each chord.
    paths: list[dict[int, tuple[float, dict[Chord, list[Word]]]]] = [{-1: (0, {})}]
    for end in range(1, len(words) + 1):
        found: dict[int, tuple[float, dict[Chord, list[Word]]]] = {}
        for start in range(max(end - 3, 0), end):
            run = words[start:end]
            for n, miss in _places(run, chords):
                for last, (cost, path) in paths[start].items():
                    at = max(n, last)
                    total = cost + miss + sharing * (len(run) - 1 - _is_label(run)) + (3 + sharing) * (n <= last)
                    if at not in found or total < found[at][0]:
                        found[at] = total, path | {chords[at]: [*path.get(chords[at], ()), *run]}
        paths.append(found)
    return min(paths[-1].values(), key=lambda path: path[0])[1]


def _places(run: list[Word], chords: list[Chord]) -> list[tuple[int, float]]:
    """The indexes of the nearest chords, each with how far the words are from it."""
    if any(b.box.left - a.box.right > 0.6 * a.size for a, b in pairwise(run)) and not _is_label(run):
        return []
    whole = replace(run[-1], box=run[0].box.joined(run[-1].box))
    near = sorted(range(len(chords)), key=lambda n: abs(chords[n].middle - whole.box.x))[:3]
    return [(n, min(_miss(whole, chords[n]), _miss(run[-1], chords[n]) if _is_label(run) else 9)) for n in near]


def _is_label(run: list[Word]) -> bool:
    return len(run) == 2 and bool(re.fullmatch(r"\d+\.", run[0].text))
