"""LilyPond, through musicxml2ly. That converter often slips, so LilyPond reports each note that it typesets."""

import re
from bisect import bisect_right
from collections import Counter
from fractions import Fraction
from pathlib import Path

from benchmarks.engravers.content import Note, bar_starts, mark_differences, printed_notes, require_same_notes
from benchmarks.engravers.excerpt import MARGIN_MM, remove, write_score
from benchmarks.engravers.job import Engraved, GarbledError, Look, produce
from benchmarks.musicxml import pitch_name, rounded_time
from scorewright.core.storage.archive import read_score_xml

FONTS = ("Emmentaler",)
LISTENER = Path(__file__).resolve().with_name("listener.ly")
POINTS_PER_MM = 72.27 / 25.4
MARK_KINDS = {
    "Tie": "ties",
    "Slur": "slurs",
    "PhrasingSlur": "slurs",
    "Hairpin": "hairpins",
    "DynamicText": "dynamics",
    "LyricText": "syllables",
    "ChordName": "chord symbols",
}


def engrave(source: Path, look: Look) -> Engraved:
    converted, main, pdf = map(source.with_name, ("converted.ly", "score.ly", "score.pdf"))
    score = read_score_xml(source)
    # musicxml2ly turns the dashes after "cresc." into a trill.
    remove(score, "//direction-type[dashes]")
    remove(score, "//direction[not(direction-type)]")
    # It also writes a mode of "none" as a command that LilyPond lacks.
    remove(score, "//key/mode[. = 'none']")
    write_score(score, source)
    produce(converted, "musicxml2ly", "--no-page-layout", "-o", converted, source)
    music = _with_own_staves(_with_whole_triads(converted.read_text(encoding="utf-8")))
    # musicxml2ly numbers every verse, whether or not the score does.
    music = re.sub(r'\\set stanza = "\d+\."', "", music)
    main.write_text(_preamble(look) + music, encoding="utf-8")
    log = produce(pdf, "lilypond", "-dno-point-and-click", main, environment={"LC_ALL": "C.UTF-8"})
    if failure := re.search(r"bar ?check failed.*", log):
        raise GarbledError(failure[0])

    starts = bar_starts(score)
    rows = [line.split("\t") for line in source.with_name("typeset.tsv").read_text().splitlines()]
    require_same_notes(printed_notes(score), {_note(row[1:], starts) for row in rows if row[0] == "note"})
    barlines = {rounded_time(4 * Fraction(row[1])) for row in rows if row[0] == "barline"}
    if misplaced := (barlines ^ {*map(rounded_time, starts)}) - {starts[0], rounded_time(starts[-1])}:
        raise GarbledError(f"a barline is missing or added in bar {bisect_right(starts, min(misplaced))}")
    marks = Counter(MARK_KINDS.get(row[1], "signs") for row in rows if row[0] == "mark")
    return Engraved(pdf, source, "LilyPond, from musicxml2ly", mark_differences(score, marks))


def _with_whole_triads(music: str) -> str:
    """musicxml2ly ends a triad's name in 5, for which LilyPond leaves out the third: E minor would print as E5."""
    music = music.replace(":dim5m7", ":m7.5-")
    return re.sub(r":(m|dim|aug)5\b", r":\1", re.sub(r":5(?=[\s/])", "", music))


def _with_own_staves(music: str) -> str:
    """musicxml2ly opens a second staff inside each one-staff part that has several voices."""
    return re.sub(r'(\\new Staff\s*<<[^<]*\\context Staff) = "1"', r"\1", music)


def _preamble(look: Look) -> str:
    hiding = r"\layout { \context { \Staff \RemoveEmptyStaves } }" if look.hide_empty_staves else ""
    return rf"""\include "{LISTENER.as_posix()}"
#(set-global-staff-size {4 * look.staff_space_mm * POINTS_PER_MM:.1f})
\paper {{
  paper-width = {look.width_mm}\mm
  paper-height = {look.height_mm}\mm
  left-margin = {MARGIN_MM}\mm
  right-margin = {MARGIN_MM}\mm
  indent = 26\mm
  short-indent = 10\mm
}}
{hiding}
"""


def _note(fields: list[str], starts: list[Fraction]) -> Note:
    staff, time, length, step, alter, octave = map(Fraction, fields)
    bar = bisect_right(starts, 4 * time)
    pitch = pitch_name("CDEFGAB"[int(step)], round(alter), int(octave) + 4)
    return Note(bar, int(staff), rounded_time(4 * time - starts[bar - 1]), pitch, rounded_time(4 * length))
