"""Reads cases as scans, and labels each staff's bar by its truth."""

from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from benchmarks.cases import Case
from benchmarks.musicxml import ScoreFile
from benchmarks.scoring.alignment import Pair
from benchmarks.scoring.notes import NoteComparison
from benchmarks.scoring.staves import Note
from scorewright.core.musicxml.write import write_musicxml
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.store import plan_from_document
from scorewright.ingest.numbered.draft_systems import detected_piece
from scorewright.ingest.preparing.prepare import is_workdir
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.assemble.doubts.chances import find_suspects
from scorewright.omr.assemble.doubts.suspects import Cell, Suspect
from scorewright.omr.assemble.piece import plan_from_score, read_score
from scorewright.omr.drafts.draft_header import settle_header
from scorewright.omr.model.reading import Reading
from scorewright.omr.model.symbols import PageSymbols
from scorewright.omr.pages.page_symbols import symbols_of_pages
from scorewright.pipeline.steps.preparing import prepare_pages

# What may be wrong in a bar, with the kinds of suspect that answer for it.
FAULTS = {
    "heads": ("head", "unread head", "ink", "clef"),
    "accidentals": ("accidental", "no accidental", "unread accidental", "key"),
    "rhythm": ("value", "rhythm"),
}


@dataclass
class Example:
    """One case as it was read."""

    name: str
    # Its F1 of notes.
    notes: float
    suspects: dict[Cell, list[Suspect]]
    # For the staff-bars that were paired with the truth's; empty for those that are right.
    faults: dict[Cell, set[str]]


def symbols_of(case: Case, work: Path) -> list[PageSymbols]:
    """They are kept in `work`, and are read again only when the scan reader has changed."""
    folder = work / case.name
    if not is_workdir(folder):
        prepare_pages(case.inputs, folder, None, None)
    return list(symbols_of_pages(Workdir.open(folder), detected_piece(folder).pages).symbols.values())


def example_of(case: Case, symbols: list[PageSymbols]) -> Example:
    assert case.truth
    score, pages, _ = read_score(symbols)
    suspects, reading = find_suspects(pages), Reading(plan_from_score(score))
    settle_header(reading)
    compiled = compile_plan(plan_from_document(reading.plan, case.name)[0]).score
    comparison = NoteComparison(ScoreFile(case.truth).xml, etree.fromstring(write_musicxml(compiled).encode()))
    # The comparison counts only the staves that hold a note.
    staves = [n for n in range(compiled.staff_count) if any(bar.staves[n].has_notes for bar in compiled.bars)]
    faults = {(pair.result_bar, staves[pair.result_staff - 1]): _faults(pair) for pair in comparison.pairs}
    places = {(bar, row): (bar.number, row.staff) for bar, row in suspects}
    return Example(case.name, comparison.notes, suspects, {c: faults[p] for c, p in places.items() if p in faults})


def _faults(pair: Pair) -> set[str]:
    def letter(note: Note) -> str:
        return note.pitch[0] + note.pitch[-1]

    missed, added = pair.truth.notes - pair.result.notes, pair.result.notes - pair.truth.notes
    if sorted(map(letter, missed)) != sorted(map(letter, added)):
        return {"heads"}
    views = {"accidentals": lambda note: note.pitch, "rhythm": lambda note: (letter(note), note.onset, note.length)}
    found = {fault for fault, view in views.items() if sorted(map(view, missed)) != sorted(map(view, added))}
    return found or ({"accidentals"} if missed else set())
