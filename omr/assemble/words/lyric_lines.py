"""Finds the lines of lyrics among a page's words, and the staff that sings each. Nothing here depends on rhythm."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median_low

from scorewright.core.language.text import MAX_VERSES
from scorewright.core.notation.jumps import find_jump
from scorewright.omr.assemble.common.model import Chord, Row, WorkingPage
from scorewright.omr.assemble.words.syllables import (
    EXACT_MISS,
    VERSE_NUMBER,
    Syllable,
    cut_at_hyphens,
    part_under_notes,
    with_punctuation,
)
from scorewright.omr.model.grouping import ByPlace, clusters, split_runs
from scorewright.omr.model.performance_words import NOTICE, is_direction
from scorewright.omr.model.scripts import is_wide
from scorewright.omr.model.symbols import Box, Curve, Point, Stroke, Word

# From the staff to the baseline of its nearest verse, and from one verse to the next.
MAX_DISTANCE_BELOW, MAX_DISTANCE_ABOVE = 10, 7
MAX_VERSE_PITCH = 4.5
SAME_BASELINE, SAME_BASELINE_ON_SCAN = 0.4, 0.6
# How far a syllable may be off its note, and the share of a line's syllables that must be nearer.
MAX_MISS, MAX_MISS_ON_SCAN = 0.9, 1.5
MIN_SUNG_SHARE, PLAIN_SUNG_SHARE = 0.6, 0.75
# With no hyphen or extender, a plain line has a syllable for at least this share of the notes that it spans.
MIN_DENSITY = 0.5
# In ems: the least and the widest space between the words of a sentence, and how much those of one line differ.
WORD_SPACE = 0.45
WORD_SPACES, WORD_SPACES_ON_SCAN, EVEN_SPACING = (0.16, WORD_SPACE), (-0.1, 0.9), 0.02
# The share by which two sizes of one type may differ.
SAME_SIZE, SAME_SIZE_ON_SCAN = 0.04, 0.2
# In staff spaces of miss: the cost of each space between a line and its staff, and of taking words between two staves
# of one system for the lower staff's.
DISTANCE_COST, ABOVE_COST = 0.03, 0.2
# The cost of a line that leaves all its voice's notes without words.
UNSUNG_COST = 0.8
# A drawn hyphen's height over the baseline, and the lowest that an extender lies, in ems.
HYPHEN_HEIGHTS, LOWEST_EXTENDER = (0.12, 0.5), 0.2
_WORD = re.compile(r"[^\W\d_][\u0591-\u05c7]*[^\W\d_]\D*$")
UNDERTIE = "‿"
LONGEST_UNDERTIE = 3


@dataclass(eq=False)
class LyricLine:
    """The syllables of one baseline, taken as the lyrics of one staff."""

    row: Row
    is_above: bool
    baseline: float
    # Verse numbers are among them.
    printed: list[Syllable]
    # The x at which each starts.
    hyphens: list[float]
    extenders: list[float]
    underties: list[Word | Curve]
    symbols: list[Word | Stroke]

    @cached_property
    def chords(self) -> ByPlace[Chord]:
        return ByPlace(sung_chords(self.row), lambda chord: chord.x)

    @cached_property
    def syllables(self) -> list[Syllable]:
        """From the left, each verse number joined to the syllable after it."""
        found: list[Syllable] = []
        for whole in self.printed:
            parts = part_under_notes(whole, self.chords) if self.is_exact else [whole]
            if found and self._is_number_of(found[-1], whole):
                parts[0] = found.pop().joined(parts[0], " ")
            elif found and self._is_tied(found[-1], whole):
                parts = [found.pop().joined(whole, UNDERTIE)]
            found += parts
        return found

    def _is_tied(self, first: Syllable, second: Syllable) -> bool:
        is_between = (first.right - 0.3 < middle_of(tie).x < second.left + 0.3 for tie in self.underties)
        return first.gap_to(second) < 1 and any(is_between)

    @property
    def used_underties(self) -> list[Word | Curve]:
        tied = [syllable for syllable in self.syllables if UNDERTIE in syllable.text]
        return [tie for tie in self.underties if any(s.left < middle_of(tie).x < s.right for s in tied)]

    def _is_number_of(self, number: Syllable, following: Syllable) -> bool:
        if not VERSE_NUMBER.fullmatch(number.text) or not following.letter_count:
            return False
        # A bare figure under a note is sung, or counted.
        return not number.text.isdecimal() or self._miss(number) > EXACT_MISS

    @property
    def is_exact(self) -> bool:
        return self.row.system.page.is_exact

    @property
    def distance(self) -> float:
        return self.row.distance(self.baseline if self.is_above else self.baseline - 0.7 * self.printed[0].word.size)

    @cached_property
    def misses(self) -> list[float]:
        return [self._miss(syllable) for syllable in self.syllables]

    def _miss(self, syllable: Syllable) -> float:
        return min(map(syllable.miss, syllable.chords_near(self.chords)), default=2 * MAX_MISS_ON_SCAN)

    def share_within(self, limit: float) -> float:
        return fmean(miss < limit for miss in self.misses)

    @property
    def sung_share(self) -> float:
        return self.share_within(MAX_MISS if self.is_exact else MAX_MISS_ON_SCAN)

    @cached_property
    def is_linked(self) -> bool:
        """Whether a hyphen or an extender follows a syllable."""
        return any(x > self.printed[0].right - 0.3 for x in (*self.hyphens, *self.extenders))

    def centred_share(self, limit: float) -> float:
        return fmean(any(s.off_centre(c) < limit for c in s.chords_near(self.chords)) for s in self.syllables)

    @property
    def is_centred(self) -> bool:
        """Whether its syllables are centred on notes, as other words seldom are."""
        return self.centred_share(EXACT_MISS if self.is_exact else MAX_MISS) == 1

    @property
    def unsung_share(self) -> float:
        """The share of its voice's notes that have no syllable, though no slur, tie or beam leads to them."""
        row, shares = self.row, []
        curves = [curve for curve in row.system.page.curves if row.distance(curve.start.y) < MAX_VERSE_PITCH]
        notes = [
            chord
            for chord in self.chords.between(self.printed[0].left - 1, self.printed[-1].right)
            if chord not in chord.beam[1:] and not any(c.start.x < chord.x < c.end.x + 1 for c in curves)
        ]
        unsung = {chord for chord in notes if all(each.miss(chord) > MAX_MISS_ON_SCAN for each in self.syllables)}
        for other_voice in (1, -1) if has_two_voices(row) else (None,):
            voice = [chord for chord in notes if chord.lean != other_voice]
            shares.append(len(unsung.intersection(voice)) / max(len(voice), 1))
        return min(shares)

    @property
    def density(self) -> float:
        spanned = self.chords.between(self.printed[0].left - 1, self.printed[-1].right)
        return len(self.syllables) / max(len(clusters(spanned, lambda chord: chord.x, 1.4)), 1)


def sung_chords(row: Row) -> list[Chord]:
    return [chord for chord in row.chords if chord.heads and not chord.grace]


@dataclass
class _Baseline:
    """The words of one baseline between two staves, before it is known what they are."""

    page: WorkingPage
    upper: Row | None
    lower: Row | None
    y: float
    pieces: list[Syllable]
    rules: list[Stroke]
    # Those that join two syllables on one note, as characters or drawn.
    underties: list[Word | Curve]

    @property
    def lettered(self) -> list[Syllable]:
        return [piece for piece in self.pieces if piece.letter_count or "\ufffd" in piece.text]

    def readings(self, chosen: list[Syllable]) -> list[LyricLine]:
        """These syllables as lyrics of the staff above them, and of the staff below them."""
        size = chosen[0].word.size
        numbers = [piece for piece in self.pieces if self._is_number(piece, chosen)]
        printed = sorted([*chosen, *numbers], key=lambda piece: piece.left)
        texts = [piece for piece in self.pieces if not piece.is_hyphen and not piece.is_extender]

        def follows_syllable(x: float) -> bool:
            before = [piece for piece in texts if piece.left < x]
            return not before or before[-1] in printed

        links = [piece for piece in self.pieces if piece not in texts and follows_syllable(piece.left)]
        low, high = HYPHEN_HEIGHTS
        level = [rule for rule in self.rules if -LOWEST_EXTENDER < (self.y - rule.start.y) / size < high]
        level = [rule for rule in level if follows_syllable(rule.start.x)]
        dashes = [rule for rule in level if (self.y - rule.start.y) / size > low and rule.end.x - rule.start.x < size]
        lines = [rule for rule in level if (self.y - rule.start.y) / size <= low]
        hyphens = [(p.left + p.right) / 2 for p in links if p.is_hyphen] + [rule.start.x + 0.1 for rule in dashes]
        extenders = [p.left + 0.1 for p in links if p.is_extender] + [rule.start.x + 0.3 for rule in lines]
        symbols: list[Word | Stroke] = [
            *(word for piece in (*printed, *links) for word in piece.words),
            *dashes,
            *lines,
        ]
        sides = ((self.upper, False), (self.lower, True))
        return [
            LyricLine(row, above, self.y, printed, hyphens, extenders, self.underties, symbols)
            for row, above in sides
            if row
        ]

    def _is_number(self, piece: Syllable, chosen: list[Syllable]) -> bool:
        """A verse's number may be in any type. A bare figure in another type may be a tuplet's or a fingering."""
        if not VERSE_NUMBER.fullmatch(piece.text):
            return False
        gaps = [piece.gap_to(other) for other in chosen if other.left > piece.left]
        if not piece.text.isdecimal():
            return bool(gaps)
        is_in_their_type = self.page.is_exact and _has_type(piece.word, chosen[0].word, self.page)
        return is_in_their_type or (bool(gaps) and gaps[0] < WORD_SPACE and not piece.word.italic)


def find_lyric_lines(pages: Sequence[WorkingPage]) -> list[LyricLine]:
    """Take the lyrics off the pages. Long lines show which type they have, and short lines are known by that."""
    baselines = [baseline for page in pages for baseline in _baselines(page)]
    plain = [line for baseline in baselines for line in _plain_lines(baseline)]
    types = list({_type_of(word): word for line in plain for word in [line.syllables[0].word]}.values())
    sung_below = {(line.row.system.page, line.baseline) for line in plain if not line.is_above}
    has_lines_above = any((line.row.system.page, line.baseline) not in sung_below for line in plain)
    found: list[LyricLine] = []
    for gap in split_runs(baselines, lambda run, b: (run[0].upper, run[0].lower) == (b.upper, b.lower)):
        candidates = [each.readings(chosen) for each in gap if (chosen := _in_types(each, types))]
        for index, readings in enumerate(candidates):
            stacked = _stacked_under(candidates[index:])
            possible = [line for line in readings if _may_be_sung(line, gap[0], stacked, has_lines_above)]
            if possible:
                line = min(possible, key=lambda line: _cost(line, gap[0], stacked)) if possible[1:] else possible[0]
                (line.row.verses_above if line.is_above else line.row.verses).append(line.baseline)
                page, ties = line.row.system.page, line.used_underties
                page.use([*line.symbols, *(tie for tie in ties if isinstance(tie, Word))])
                page.curves = [curve for curve in page.curves if curve not in ties]
                found.append(line)
    return found


def _baselines(page: WorkingPage) -> list[_Baseline]:
    """Gap by gap between the staves, from the top."""
    gaps: dict[tuple[Row | None, Row | None], list[Word]] = defaultdict(list)
    ties: list[Word | Curve] = [word for word in page.words if word.text == UNDERTIE]
    ties += [c for c in page.curves if c.end.x - c.start.x < LONGEST_UNDERTIE and c.middle.y > c.start.y]
    for word in sorted((word for word in page.words if word.text != UNDERTIE), key=lambda word: word.baseline):
        upper, lower = _rows_around(page, word.box)
        is_clear = (not upper or word.box.y > upper.box.bottom) and (not lower or word.baseline < lower.box.top)
        if is_clear and word.size > 0 and any(row and word.box.right > row.box.left for row in (upper, lower)):
            gaps[upper, lower].append(word)
    level = ByPlace((s for s in page.lines if abs(s.start.y - s.end.y) < 0.05), lambda rule: rule.start.y)
    found = []
    for (upper, lower), words in gaps.items():
        for line in clusters(
            words, lambda word: word.baseline, SAME_BASELINE if page.is_exact else SAME_BASELINE_ON_SCAN
        ):
            if not NOTICE.search(" ".join(word.text for word in sorted(line, key=lambda word: word.box.left))):
                pieces = sorted((piece for word in line for piece in cut_at_hyphens(word)), key=lambda p: p.left)
                y = line[len(line) // 2].baseline
                own = [tie for tie in ties if -0.3 < middle_of(tie).y - y < 1.3]
                found.append(
                    _Baseline(page, upper, lower, y, with_punctuation(pieces), level.between(y - 2, y + 1), own)
                )
    return found


def _rows_around(page: WorkingPage, box: Box) -> tuple[Row | None, Row | None]:
    """The staves over and under a word. A short staff still counts beyond its end, so that a line stays whole."""

    def nearest(rows: list[Row]) -> Row | None:
        least = min((row.distance(box.y) for row in rows), default=0)
        level = [row for row in rows if row.distance(box.y) < least + 1]
        # Where a coda stands beside another staff, only its own words are parted from that staff's.
        if least > MAX_DISTANCE_BELOW:
            return next(iter(level), None)
        return min(level, key=lambda row: max(row.box.left - box.x, box.x - row.box.right), default=None)

    return nearest([r for r in page.rows if r.box.y <= box.y]), nearest([r for r in page.rows if r.box.y > box.y])


def middle_of(undertie: Word | Curve) -> Point:
    return undertie.middle if isinstance(undertie, Curve) else Point(undertie.box.x, undertie.box.y)


def _type_of(word: Word) -> tuple[float, bool, bool]:
    return round(word.size, 1), word.italic, word.bold


def _has_type(word: Word, example: Word, page: WorkingPage) -> bool:
    is_same_size = abs(word.size / example.size - 1) < (SAME_SIZE if page.is_exact else SAME_SIZE_ON_SCAN)
    # The weight of a few scanned letters is a guess.
    return is_same_size and word.italic == example.italic and (word.bold == example.bold or not page.is_exact)


def _plain_lines(baseline: _Baseline) -> list[LyricLine]:
    by_type: dict[object, list[Syllable]] = defaultdict(list)
    for piece in baseline.lettered:
        by_type[_type_of(piece.word)].append(piece)
    readings = (line for chosen in by_type.values() if len(chosen) > 1 for line in baseline.readings(chosen))
    return [line for line in readings if line.distance < MAX_DISTANCE_BELOW + 2 * MAX_VERSE_PITCH and _is_plain(line)]


def _in_types(baseline: _Baseline, types: list[Word]) -> list[Syllable]:
    """The syllables in the lyrics' types, with any that are only stressed by italics or boldness."""
    chosen = [p for p in baseline.lettered if any(_has_type(p.word, example, baseline.page) for example in types)]
    if 2 * len(chosen) <= len(baseline.lettered):
        return chosen
    others = [p for p in baseline.lettered if p not in chosen]
    if baseline.page.is_exact:
        others = [p for p in others if abs(p.word.size / chosen[0].word.size - 1) < SAME_SIZE]
    stressed = [p for p in others if not is_direction(p.text) and baseline.readings([p])[0].is_centred]
    return sorted([*chosen, *stressed], key=lambda piece: piece.left)


def _is_plain(line: LyricLine) -> bool:
    """Whether it is lyrics whatever its type. Single letters are fingerings, stickings or chords."""
    words = [each for each in line.printed if _WORD.search(each.text) or is_wide(each.text)]
    if len(words) < 2 or line.sung_share < PLAIN_SUNG_SHARE or _is_direction(line) or _is_sentence(line):
        return False
    if len(line.printed) < 3:
        return line.is_linked and line.is_exact and not line.is_above and line.share_within(EXACT_MISS) == 1
    # Titles and directions stand above the staff too.
    if line.is_above and not line.is_linked:
        return len(line.printed) > (3 if line.is_exact else 5) and line.centred_share(MAX_MISS / 2) > PLAIN_SUNG_SHARE
    return line.is_linked or line.density >= MIN_DENSITY


def _is_direction(line: LyricLine) -> bool:
    texts = [piece.text for piece in line.printed]
    if find_jump(" ".join(texts)) and not line.is_centred:
        return True
    has_hyphen = bool(line.hyphens) and not line.printed[-1].word.italic
    return not has_hyphen and 2 * sum(is_direction(text) or text.isdecimal() for text in texts) > len(texts)


def _is_sentence(line: LyricLine) -> bool:
    """Whether its words are spaced as a sentence's, and not by the notes."""
    gaps = [a.gap_to(b) for a, b in pairwise(line.printed)]
    low, high = WORD_SPACES if line.is_exact else WORD_SPACES_ON_SCAN
    spaces = [gap for gap in gaps if low < gap < high]
    if line.is_exact:
        even = [gap for gap in spaces if abs(gap - median_low(spaces)) < EVEN_SPACING]
        is_spaced = 2 * len(even) >= max(len(gaps), 1) or len(spaces) > PLAIN_SUNG_SHARE * len(gaps)
        has_few_hyphens = 4 * len(line.hyphens) < len(line.printed)
        return is_spaced and has_few_hyphens and line.centred_share(EXACT_MISS / 2) < PLAIN_SUNG_SHARE
    # A tight line of an old hymn looks the same, but has a note for each word and a word for most notes.
    is_note_for_note = line.share_within(MAX_MISS) > PLAIN_SUNG_SHARE and 0.7 < line.density <= 1
    return len(gaps) > 2 and len(spaces) > PLAIN_SUNG_SHARE * len(gaps) and not is_note_for_note


def _stacked_under(candidates: list[list[LyricLine]]) -> float:
    """How far the close-set lines that follow the first reach below it."""
    baselines = [readings[0].baseline for readings in candidates]
    return next((a for a, b in pairwise(baselines) if b - a > MAX_VERSE_PITCH), baselines[-1]) - baselines[0]


def _may_be_sung(line: LyricLine, gap: _Baseline, stacked: float, has_lines_above: bool) -> bool:
    row = line.row
    if line.is_above:
        is_within_reach = line.distance - stacked < MAX_DISTANCE_ABOVE
    elif row.verses:
        is_within_reach = line.baseline - row.verses[-1] < MAX_VERSE_PITCH
    else:
        is_within_reach = line.baseline - row.box.bottom < MAX_DISTANCE_BELOW
    if not is_within_reach or len(row.verses) + len(row.verses_above) >= MAX_VERSES or row.is_other_notation:
        return False
    if _is_plain(line):
        return True
    is_short = len(line.syllables) < 4 or line.printed[-1].word.italic
    if line.sung_share < MIN_SUNG_SHARE or _is_sentence(line) or (is_short and _is_direction(line)):
        return False
    # Staff text may be in the lyrics' type, and stands over its staff.
    if line.is_above:
        return has_lines_above and (
            line.is_linked or not is_short or (line.is_centred and line.printed[0].letter_count > 1)
        )
    is_nearer = gap.lower is None or line.distance < gap.lower.distance(line.baseline) + 1
    return is_nearer or line.is_linked or line.is_centred or not is_short


def _cost(line: LyricLine, gap: _Baseline, stacked: float) -> float:
    """Between the staves of a closed score, words fit both; they are the upper staff's unless they fit worse there."""
    cost = fmean(min(miss, MAX_MISS_ON_SCAN) for miss in line.misses) + UNSUNG_COST * line.unsung_share
    upper, row = gap.upper, line.row
    if not line.is_above:
        return cost + DISTANCE_COST * (row.verses[0] - row.box.bottom - 1.5 if row.verses else line.distance)
    cost += DISTANCE_COST * (line.distance - stacked)
    # Where the staff above has one voice and its words over it, so has this one.
    if upper and upper.verses_above and not has_two_voices(upper):
        return cost - ABOVE_COST
    return cost + ABOVE_COST if upper and upper.system is row.system and not row.verses_above else cost


def has_two_voices(row: Row) -> bool:
    return any(b.x - a.x < 0.5 and a.lean * b.lean < 0 for a, b in pairwise(row.chords))
