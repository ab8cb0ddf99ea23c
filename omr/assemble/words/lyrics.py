"""Sets each line of lyrics on the notes of its voice, with its verse, hyphens and extenders."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from scorewright.core.language.text import MAX_VERSES
from scorewright.core.score.model import Lyric
from scorewright.omr.assemble.common.model import Chord, Row
from scorewright.omr.assemble.words.lyric_line import WORD_SPACE, LyricLine, has_two_voices, sung_chords
from scorewright.omr.assemble.words.syllables import Syllable
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.scripts import is_wide

# The cost of two words under one note, in staff spaces of miss. Old plates set words by eye, so there a miss says less.
SHARED_NOTE, SHARED_NOTE_ON_SCAN = 0.8, 4.0
MOST_WORDS_ON_A_NOTE = 3
# Further than this from its note, a syllable suggests that a note was not read.
FARTHEST_SYLLABLE = 2.5
ROOM_FOR_HYPHEN = 3.0
# A syllable that was recognised with less confidence is doubted. One note covers an exported page's drawn letters.
SURE_SYLLABLE, SURE_SYLLABLE_ON_SCAN = 0.65, 0.62
# Voices that sound together are pushed apart by up to this much.
WIDEST_COLUMN = 1.6
# In ems. Lines closer than this stand side by side, as a refrain does beside its verses.
LEAST_VERSE_PITCH = 0.8
# In ems: the gap between syllables that touch, and the least that programs which leave out hyphens keep between words.
TOUCHING, LEAST_WORD_GAP = 0.075, 0.165
ELISION = re.compile(" ?[‿͜] ?")
_WHOLE_WORDS = re.compile("the|and|of|your?|my|thy|with|that|which|was|when|will|und|ich|dass?|nicht|ist|et")


@dataclass(eq=False)
class Sung:
    """A syllable on its note."""

    syllable: Syllable
    chord: Chord
    # Whether a printed hyphen or extender follows.
    hyphen: bool = False
    extends: bool = False
    # There is room for a hyphen before the next syllable, and none is printed.
    ends_word: bool = False


def set_lyrics(lines: Sequence[LyricLine]) -> None:
    """Runs once each row's staff is known, since words run on from line to line."""
    sung = {line: on_notes(line) for line in lines}
    _restore_hyphens([syllables for line, syllables in sung.items() if line.is_exact])
    by_row: dict[Row, list[LyricLine]] = defaultdict(list)
    for line in lines:
        by_row[line.row].append(line)
    verses = {line: verse for own in by_row.values() for line, verse in _verses(own, sung).items()}
    _carry_refrains(by_row, verses)
    last: dict[tuple[int, bool, int], Sung] = {}
    for line in (line for line in lines if sung[line]):
        key, start = (line.row.staff, line.is_above, verses[line]), sung[line][0].syllable.left
        # Some programs print the hyphen or the extender only after the line break.
        if before := last.get(key):
            before.hyphen |= any(x < start for x in line.hyphens) and not _ends_word(before.syllable)
            before.extends |= any(x < start for x in line.extenders)
        last[key] = sung[line][-1]
    for line, syllables in sung.items():
        for each in syllables:
            _doubt(line, each)
            texts = tuple(filter(None, ELISION.split(each.syllable.text)))
            extends = each.extends and not each.hyphen
            each.chord.lyrics.append(Lyric(verses[line], texts, each.hyphen, extends, line.is_above))


def _carry_refrains(by_row: dict[Row, list[LyricLine]], verses: dict[LyricLine, int]) -> None:
    """A refrain that starts on a later verse's line keeps that verse, for as long as it stands that far down."""
    by_staff: dict[int, list[list[LyricLine]]] = defaultdict(list)
    for row, lines in by_row.items():
        if below := [line for line in lines if line.is_exact and not line.is_above]:
            by_staff[row.staff].append(below)
    for rows in by_staff.values():
        nearest = min(line.distance for lines in rows for line in lines)
        for before, (line, *others) in pairwise(rows):
            *ended, last = sorted(before, key=lambda each: each.printed[-1].left)
            ends_alone = all(each.printed[-1].right < last.printed[-1].left for each in ended)
            room = (verses[last] - 1) * LEAST_VERSE_PITCH * line.printed[0].word.size
            if not others and ends_alone and line.distance > nearest + room:
                verses[line] = max(verses[line], verses[last])


def _doubt(line: LyricLine, sung: Sung) -> None:
    syllable = sung.syllable
    if "\ufffd" in syllable.text:
        message = f"the syllable “{syllable.text}” has a letter that cannot be read"
    elif line.is_exact and syllable.miss(sung.chord) > FARTHEST_SYLLABLE:
        message = f"the syllable “{syllable.text}” stands under no note of its own"
    elif min(word.confidence for word in syllable.words) < (SURE_SYLLABLE if line.is_exact else SURE_SYLLABLE_ON_SCAN):
        message = f"the syllable “{syllable.text}” is unclear, and may be misread"
    else:
        return
    line.row.system.page.remark(syllable.box, message, line.row, kind="words")


def on_notes(line: LyricLine) -> list[Sung]:
    """The line's syllables on the notes of the voice that they fit best, from the left."""
    columns = split_runs(sung_chords(line.row), _sounds_with)
    pick = min if _sings_lower_voice(line, columns) else max
    sung = _align(line, columns, [pick(column, key=lambda chord: (chord.lean, -chord.box.y)) for column in columns])
    ends = [*(each.syllable.left + 0.2 for each in sung[1:]), line.row.box.right + 3]
    for each, end in zip(sung, ends, strict=False):
        start = each.syllable.right - 0.3
        each.hyphen = any(start < x < end for x in line.hyphens)
        each.extends = any(start < x < end for x in line.extenders)
        if each.extends and not line.is_exact:
            each.extends = _has_melisma(each, sung, line.row)
        each.ends_word = not each.hyphen and each is not sung[-1] and end - start > ROOM_FOR_HYPHEN
    return sung


def _has_melisma(syllable: Sung, line: list[Sung], row: Row) -> bool:
    """Whether a note with no syllable may follow. On a scan, a speck or a long hyphen passes for an extender."""
    later = next((chord for chord in row.chords if chord.x > syllable.chord.x + WIDEST_COLUMN), None)
    return later is None or (bool(later.heads) and all(abs(each.chord.x - later.x) > 0.5 for each in line))


def _sings_lower_voice(line: LyricLine, columns: list[list[Chord]]) -> bool:
    """Where the words fit both voices, the upper sings them, unless it has words of its own above the staff."""
    if not has_two_voices(line.row):
        return False
    divided = {column[0].bar for column in columns if len(column) > 1}
    column_of = {chord: column for column in columns for chord in column}
    nearest = (column_of[min(near, key=s.miss)] for s in line.syllables if (near := s.chords_near(line.chords)))
    # A note that one voice has alone tells whose the syllable is.
    leans = [column[0].lean for column in nearest if len(column) == 1 and column[0].bar in divided]
    if leans.count(1) == leans.count(-1):
        return not line.is_above and bool(line.row.verses_above)
    return sum(leans) < 0


def _sounds_with(column: list[Chord], chord: Chord) -> bool:
    first = column[0]
    # The rhythm is not worked out for a check.
    if first.length and chord.length:
        return first.bar is chord.bar and first.onset == chord.onset
    is_other_voice = first.lean != chord.lean or not first.stem
    return first.bar is chord.bar and chord.x - first.x < (WIDEST_COLUMN if is_other_voice else 0.5)


def _align(line: LyricLine, columns: list[list[Chord]], chords: list[Chord]) -> list[Sung]:
    """Assign the syllables in order to chords, one of each column. Words only a space apart may share a note."""
    if not chords:
        return []
    xs = [column[0].x for column in columns]
    sharing = SHARED_NOTE if line.is_exact else SHARED_NOTE_ON_SCAN
    # For each count of syllables, by the last chord used: the cost, and each syllable with its chord's index.
    paths: list[dict[int, tuple[float, list[tuple[Syllable, int]]]]] = [{-1: (0, [])}]
    for end in range(1, len(line.syllables) + 1):
        found: dict[int, tuple[float, list[tuple[Syllable, int]]]] = {}
        run = line.syllables[end - 1]
        for start in range(end - 1, max(end - 1 - MOST_WORDS_ON_A_NOTE, -1), -1):
            if start < end - 1:
                if line.syllables[start].gap_to(run) > WORD_SPACE + 0.15:
                    break
                run = _joined(line, line.syllables[start], run)
            for n in range(max(bisect(xs, run.left) - 1, 0), min(bisect(xs, run.anchors[0][0]) + 1, len(xs))):
                own = min(map(run.miss, columns[n])) + sharing * (end - 1 - start)
                for last, (cost, path) in paths[start].items():
                    at, total = max(n, last), cost + own + (3 + sharing if n <= last else 0)
                    if at not in found or total < found[at][0]:
                        found[at] = total, [*path, (run, at)]
        paths.append(found)
    sung: list[Sung] = []
    for syllable, index in min(paths[-1].values(), key=lambda path: path[0])[1]:
        if sung and sung[-1].chord is chords[index]:
            sung[-1].syllable = _joined(line, sung[-1].syllable, syllable)
        else:
            sung.append(Sung(syllable, chords[index]))
    return sung


def _joined(line: LyricLine, first: Syllable, second: Syllable) -> Syllable:
    """Two words on one note, with what the page has between them."""
    if any(first.right - 0.3 < x < second.left + 0.2 for x in line.hyphens):
        return first.joined(second, "-")
    return first.joined(second, " " if first.gap_to(second) > TOUCHING else "")


def _restore_hyphens(lines: list[list[Sung]]) -> None:
    """Join syllables that stand too close for a hyphen. Some programs let words stand as close, and that shows too."""
    pairs = [(a, b) for sung in lines for a, b in pairwise(sung)]
    hyphenated = {_letters(a, b) for a, b in pairs if a.hyphen}
    bare = [(a, b, a.syllable.gap_to(b.syllable)) for a, b in pairs if not a.hyphen and not a.extends]
    apart = {_letters(a, b) for a, b, gap in bare if gap > WORD_SPACE}
    close = [(a, b, gap) for a, b, gap in bare if gap < LEAST_WORD_GAP and not is_wide(a.syllable.text)]
    words = [pair for pair in close if _are_two_words(*pair[:2]) or _letters(*pair[:2]) in apart - hyphenated]
    others = [pair for pair in close if pair not in words]
    # LilyPond, Sibelius and Dorico drop the hyphen but keep words apart; Finale and MuseScore let words touch.
    keeps_words_apart = 8 * len(words) <= len(others) and any(gap < TOUCHING for _, _, gap in others)
    for a, b, _ in others:
        a.hyphen = keeps_words_apart or _letters(a, b) in hyphenated


def _letters(first: Sung, second: Sung) -> tuple[str, ...]:
    return tuple("".join(filter(str.isalpha, each.syllable.text.lower())) for each in (first, second))


def _are_two_words(first: Sung, second: Sung) -> bool:
    starts_word = second.syllable.text[0].isupper() and not second.syllable.text.isupper()
    return _ends_word(first.syllable) or starts_word or any(map(_WHOLE_WORDS.fullmatch, _letters(first, second)))


def _ends_word(syllable: Syllable) -> bool:
    return syllable.text[-1] in ",.;:!?"


def _verses(lines: list[LyricLine], sung: dict[LyricLine, list[Sung]]) -> dict[LyricLine, int]:
    """Count a row's lines from the top on each side. If the sides share notes, the one with fewer lines counts on."""
    counts_above_first = 2 * sum(line.is_above for line in lines) > len(lines)
    verses: dict[LyricLine, int] = {}
    for line in sorted(lines, key=lambda line: (line.is_above != counts_above_first, line.baseline)):
        chords, pitch = {each.chord for each in sung[line]}, LEAST_VERSE_PITCH * line.printed[0].word.size
        earlier = [
            verse
            for other, verse in verses.items()
            if (other.is_above == line.is_above and line.baseline - other.baseline > pitch)
            or any(each.chord in chords for each in sung[other])
        ]
        verses[line] = min(max(earlier, default=0) + 1, MAX_VERSES)
    return verses
