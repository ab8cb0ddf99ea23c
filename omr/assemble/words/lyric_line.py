"""A line of words taken as one staff's lyrics, and how well it fits that staff's notes."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median_low

from scorewright.core.notation.jumps import find_jump
from scorewright.omr.assemble.common.model import Chord, Row
from scorewright.omr.assemble.words.syllables import (
    EXACT_MISS,
    VERSE_NUMBER,
    Syllable,
    part_under_notes,
)
from scorewright.omr.model.grouping import ByPlace, clusters
from scorewright.omr.model.performance_words import is_direction
from scorewright.omr.model.scripts import is_wide
from scorewright.omr.model.symbols import Curve, Point, Stroke, Word

# How far a syllable may be off its note, and the share of a line's syllables that must be nearer.
MAX_MISS, MAX_MISS_ON_SCAN = 0.9, 1.5
MIN_SUNG_SHARE, PLAIN_SUNG_SHARE = 0.6, 0.75
# With no hyphen or extender, a plain line has a syllable for at least this share of the notes that it spans.
MIN_DENSITY = 0.5
# In ems: the least and the widest space between the words of a sentence, and how much those of one line differ.
WORD_SPACE = 0.45
WORD_SPACES, WORD_SPACES_ON_SCAN, EVEN_SPACING = (0.16, WORD_SPACE), (-0.1, 0.9), 0.02
# A curve further than this from a staff is no slur of its notes.
MAX_SLUR_DISTANCE = 4.5
_WORD = re.compile(r"[^\W\d_][\u0591-\u05c7]*[^\W\d_]\D*$")
UNDERTIE = "‿"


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
        centred = (any(s.off_centre(c) < EXACT_MISS / 2 for c in s.chords_near(self.chords)) for s in self.printed)
        are_centred = self.is_exact and 2 * sum(centred) > len(self.printed)
        for whole in self.printed:
            parts = part_under_notes(whole, self.chords, are_centred) if self.is_exact else [whole]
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
        """The share of its voice's notes that have no syllable, though no slur or tie leads to them."""
        row, shares = self.row, []
        curves = [curve for curve in row.system.page.curves if row.distance(curve.start.y) < MAX_SLUR_DISTANCE]
        slurred = {chord for curve in curves for chord in self.chords.between(curve.start.x, curve.end.x + 1)}
        notes = [
            chord
            for chord in self.chords.between(self.printed[0].left - 1, self.printed[-1].right)
            if chord not in slurred
        ]
        sung = {c for each in self.syllables for c in each.chords_near(self.chords) if each.miss(c) < MAX_MISS_ON_SCAN}
        for other_voice in (1, -1) if has_two_voices(row) else (None,):
            voice = [chord for chord in notes if chord.lean != other_voice]
            shares.append(len(set(voice) - sung) / max(len(voice), 1))
        return min(shares)

    @property
    def density(self) -> float:
        spanned = self.chords.between(self.printed[0].left - 1, self.printed[-1].right)
        return len(self.syllables) / max(len(clusters(spanned, lambda chord: chord.x, 1.4)), 1)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is lyrics whatever its type. Single letters are fingerings, stickings or chords."""
        words = [each for each in self.printed if _WORD.search(each.text) or is_wide(each.text)]
        if len(words) < 2 or self.sung_share < PLAIN_SUNG_SHARE or self.is_direction or self.is_sentence:
            return False
        if len(self.printed) < 3:
            return self.is_linked and self.is_exact and not self.is_above and self.share_within(EXACT_MISS) == 1
        # Titles and directions stand above the staff too.
        if self.is_above and not self.is_linked:
            return (
                len(self.printed) > (3 if self.is_exact else 5) and self.centred_share(MAX_MISS / 2) > PLAIN_SUNG_SHARE
            )
        return self.is_linked or self.density >= MIN_DENSITY

    @cached_property
    def is_direction(self) -> bool:
        texts = [piece.text for piece in self.printed]
        if find_jump(" ".join(texts)) and not self.is_centred:
            return True
        has_hyphen = bool(self.hyphens) and not self.printed[-1].word.italic
        return not has_hyphen and 2 * sum(is_direction(text) or text.isdecimal() for text in texts) > len(texts)

    @cached_property
    def is_sentence(self) -> bool:
        """Whether its words are spaced as a sentence's, and not by the notes."""
        gaps = [a.gap_to(b) for a, b in pairwise(self.printed)]
        low, high = WORD_SPACES if self.is_exact else WORD_SPACES_ON_SCAN
        spaces = [gap for gap in gaps if low < gap < high]
        if self.is_exact:
            even = [gap for gap in spaces if abs(gap - median_low(spaces)) < EVEN_SPACING]
            is_spaced = 2 * len(even) >= max(len(gaps), 1) or len(spaces) > PLAIN_SUNG_SHARE * len(gaps)
            has_few_hyphens = 4 * len(self.hyphens) < len(self.printed)
            return is_spaced and has_few_hyphens and self.centred_share(EXACT_MISS / 2) < PLAIN_SUNG_SHARE
        # A tight line of an old hymn looks the same, but has a note for each word and a word for most notes.
        is_note_for_note = self.share_within(MAX_MISS) > PLAIN_SUNG_SHARE and 0.7 < self.density <= 1
        return len(gaps) > 2 and len(spaces) > PLAIN_SUNG_SHARE * len(gaps) and not is_note_for_note


def sung_chords(row: Row) -> list[Chord]:
    return [chord for chord in row.chords if chord.heads and not chord.grace]


def has_two_voices(row: Row) -> bool:
    return any(b.x - a.x < 0.5 and a.lean * b.lean < 0 for a, b in pairwise(row.chords))


def middle_of(undertie: Word | Curve) -> Point:
    return undertie.middle if isinstance(undertie, Curve) else Point(undertie.box.x, undertie.box.y)
