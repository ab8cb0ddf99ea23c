"""Turns a score and its truth into a measurement."""

from collections.abc import Collection
from pathlib import Path

from benchmarks.accuracy.runs import SHARES, Doubts, Measurement
from benchmarks.musicxml import ScoreFile
from benchmarks.scoring.details import detail_differences, details_f1, read_details
from benchmarks.scoring.notes import NoteComparison
from benchmarks.scoring.staves import Staff, read_staves


def judge(
    truth: ScoreFile, result: ScoreFile, doubted: set[int] | None = None, ignored: Collection[str] = ()
) -> Measurement:
    """`doubted` are bars of the result, and `ignored` are kinds of detail."""
    if truth.xml.find(".//metronome") is None:
        # MuseScore makes a mark of a tempo that is only played.
        ignored = {*ignored, "tempo"}
    notes = NoteComparison(truth.xml, result.xml)
    wanted, found = read_details(truth.through_musescore, ignored), read_details(result.through_musescore, ignored)
    wanted_bars, found_bars = ([each.value for each in side if each.kind == "bars"] for side in (wanted, found))
    differences = [*notes.differences(), *(each for each in detail_differences(wanted, found) if each.bar)]
    return Measurement(
        truth_notes=_note_count(notes.truth),
        shares={
            "notes": notes.notes,
            "pitch": notes.pitch,
            "bars": notes.bars,
            "marks": notes.marks,
            "details": details_f1(wanted, found),
        },
        doubts=None if doubted is None else _doubts(notes, doubted),
        faults=[f"{found_bars[0]} bars, not {wanted_bars[0]}"] if found_bars != wanted_bars else [],
        differences=sorted(differences, key=lambda difference: difference.bar),
    )


def all_wrong(truth: Path | None, reason: str) -> Measurement:
    """The measurement of a case that got no score."""
    faults = [f"no score: {reason}"]
    if not truth:
        return Measurement(faults=faults)
    staves = read_staves(ScoreFile(truth).xml)
    return Measurement(
        truth_notes=_note_count(staves),
        shares=dict.fromkeys(SHARES, 0.0),
        doubts=Doubts(bars=_bar_count(staves)),
        faults=faults,
    )


def _doubts(notes: NoteComparison, doubted: set[int]) -> Doubts:
    bars, doubted_in_truth = _bar_count(notes.truth), notes.in_truth(doubted)
    return Doubts(
        bars=bars,
        doubted=len(doubted),
        undoubted=bars - len(doubted_in_truth),
        wrong_undoubted=sorted(notes.wrong_bars - doubted_in_truth),
    )


def _note_count(staves: list[Staff]) -> int:
    return sum(len(bar.notes) for staff in staves for bar in staff)


def _bar_count(staves: list[Staff]) -> int:
    return max(map(len, staves), default=0)
