"""Sorts a bar's chords into the voices of its staves."""

from collections import Counter
from itertools import pairwise

from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import value_of
from scorewright.core.score.model import MAX_VOICES
from scorewright.omr.assemble.common.model import Chord, PrintedBar, Row
from scorewright.omr.assemble.notes.graces import host_of


def sort_voices(bar: PrintedBar, part_of: dict[int, int]) -> dict[Row, list[list[Chord]]]:
    """The voices of each row, the upper first, each in order of time with its grace notes."""
    timed = [chord for chord in bar.chords if not chord.grace and not chord.rests_whole_bar]
    voices: dict[Row, list[list[Chord]]] = {row: [] for row in bar.system.rows}
    strands = sorted(_strands(timed, part_of), key=lambda strand: strand[0].onset - strand[-1].end)
    for strand in strands:
        home = _home(strand, voices)
        free = [voice for voice in voices[home] if _has_room(voice, strand)]
        alike = [voice for voice in free if _lean(voice) * _lean(strand) >= 0]
        if alike or (free and (len(voices[home]) > 1 or len(strands) < 3)):
            voice = (alike or free)[0]
            voice[:] = sorted([*voice, *strand], key=lambda chord: chord.onset)
        elif len(voices[home]) < MAX_VOICES:
            voices[home].append(strand)
        else:
            message = f"a staff holds {MAX_VOICES} voices, and the notes of any more are left out"
            bar.system.page.remark(strand[0].box, message, home, kind="rhythm")
    for chord in bar.chords:
        if chord.rests_whole_bar and len(voices[chord.row]) < MAX_VOICES:
            chord.onset, chord.length = 0, bar.length
            voices[chord.row].append([chord])
    for row_voices in voices.values():
        for voice in row_voices:
            _split_broken_tremolos(voice)
        row_voices.sort(key=_height)
        if len(row_voices) > 2:
            # The first and third have their stems up.
            row_voices.insert(1, row_voices.pop())
    _add_graces(bar, voices, part_of)
    return voices


def _strands(chords: list[Chord], part_of: dict[int, int]) -> list[list[Chord]]:
    """Chains of chords that follow each other. Only a beam or a tuplet takes a chain to another staff."""
    strand_of: dict[Chord, list[Chord]] = {}
    strands = []
    for chord in sorted(chords, key=lambda chord: chord.onset):
        before = chord.follows
        is_bound = before is not None and (before in chord.beam or bool(set(before.tuplets) & set(chord.tuplets)))
        if (
            before in strand_of
            and before
            and (before.row is chord.row or (is_bound and part_of[before.row.staff] == part_of[chord.row.staff]))
        ):
            strand_of[chord] = strand_of[before]
        else:
            strand_of[chord] = []
            strands.append(strand_of[chord])
        strand_of[chord].append(chord)
    return strands


def _home(strand: list[Chord], voices: dict[Row, list[list[Chord]]]) -> Row:
    counts = Counter(chord.row for chord in strand)
    return max(counts, key=lambda row: (all(_has_room(voice, strand) for voice in voices[row]), counts[row]))


def _has_room(voice: list[Chord], strand: list[Chord]) -> bool:
    start, end = strand[0].onset, strand[-1].end
    earlier = [chord for chord in voice if chord.onset < end]
    later = voice[len(earlier) :]
    # Nothing comes between the notes of a beam or a tuplet.
    is_bound = earlier and later and (earlier[-1] in later[0].beam or set(earlier[-1].tuplets) & set(later[0].tuplets))
    return all(chord.end <= start for chord in earlier) and not is_bound


def _split_broken_tremolos(voice: list[Chord]) -> None:
    """Turn a note of a two-note tremolo whose partner does not follow it into a one-note tremolo."""
    pairs = [(a, b) for a, b in pairwise(voice) if a.tremolo and a.tremolo is b.tremolo and a.end == b.onset]
    for chord in voice:
        if chord.tremolo and not any(chord in pair and pair[0].value == pair[1].value for pair in pairs):
            chord.marks.append(Mark("trem", str(chord.tremolo.strokes)))
            chord.value, chord.dots = value_of(chord.printed_length) or (chord.value, chord.dots)
            chord.tuplets, chord.tremolo = chord.tuplets[:-1], None


def _lean(voice: list[Chord]) -> float:
    return sum(chord.lean for chord in voice) / len(voice)


def _height(voice: list[Chord]) -> float:
    return sum(chord.box.y for chord in voice) / len(voice) - 8 * _lean(voice)


def _add_graces(bar: PrintedBar, voices: dict[Row, list[list[Chord]]], part_of: dict[int, int]) -> None:
    voice_of = {chord: voice for row_voices in voices.values() for voice in row_voices for chord in voice}
    for grace in (chord for chord in bar.chords if chord.grace):
        found = host_of(
            grace, [c for c in voice_of if part_of[c.row.staff] == part_of[grace.row.staff] and not c.rests_whole_bar]
        )
        if found is None:
            bar.system.page.remark(grace.box, "a grace note with no main note is left out", grace.row, kind="ink")
            continue
        host, is_after = found
        voice, at = voice_of[host], voice_of[host].index(host)
        grace.onset, grace.length = host.end if is_after else host.onset, 0
        if is_after:
            grace.grace = "after"
            at += 1
            while at < len(voice) and voice[at].grace == "after":
                at += 1
        voice.insert(at, grace)
