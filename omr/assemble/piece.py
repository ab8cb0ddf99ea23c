"""The steps that span pages: from the symbols of all the pages to one plan, in a fixed order."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from scorewright.core.errors import InputError
from scorewright.core.memory import without_collection
from scorewright.core.musicxml.reading.settle import settle_signs
from scorewright.core.plan.from_score import plan_of
from scorewright.core.rules.spans import pair_lines, pair_slurs
from scorewright.core.score.model import MAX_BARS, MAX_PARTS, Score
from scorewright.omr.assemble.common.model import Sheet, System
from scorewright.omr.assemble.common.page_layout import layout_of, page_geometry
from scorewright.omr.assemble.doubts.findings import findings_of
from scorewright.omr.assemble.doubts.uncertain_notes import doubt_unclear_notes
from scorewright.omr.assemble.doubts.unused_symbols import doubt_unexplained_ink, remark_on_leftovers
from scorewright.omr.assemble.marks import lines
from scorewright.omr.assemble.marks.curves import read_curves
from scorewright.omr.assemble.marks.directions import join_broken_lines, tidy_lines
from scorewright.omr.assemble.marks.note_marks import read_fingerings, read_note_marks
from scorewright.omr.assemble.page import read_usual_notation
from scorewright.omr.assemble.rhythm.lengths import settle_rhythms
from scorewright.omr.assemble.rhythm.tuplets import guess_printed_tuplets
from scorewright.omr.assemble.score.bars import fill_score
from scorewright.omr.assemble.score.parts import make_groups, make_parts
from scorewright.omr.assemble.staves.clefs import settle_clefs
from scorewright.omr.assemble.staves.keys import settle_keys
from scorewright.omr.assemble.staves.other_notation import NOT_READ
from scorewright.omr.assemble.staves.staff_tracking import follow_staves, read_names_above
from scorewright.omr.assemble.words.credits import find_movement, read_credits
from scorewright.omr.assemble.words.lyrics import read_lyrics
from scorewright.omr.assemble.words.texts import read_texts
from scorewright.omr.model.reading import Reading, UnreadPage
from scorewright.omr.model.symbols import PageSymbols


@without_collection()
def assemble(pages: Sequence[PageSymbols | UnreadPage]) -> Reading:
    """Assemble the pages into a plan. Raises InputError if they hold no bar, or more than a plan can."""
    read, unread = _read_each(pages)
    sheets = [page for page in read if isinstance(page, Sheet) and page.systems]
    systems = [system for sheet in sheets for system in sheet.systems]
    if not systems:
        raise InputError(NOT_READ if unread else "no bar of music was found; check that it is the right file")
    _check_size(systems)
    for first_of_size in {len(system.rows): system for system in reversed(systems)}.values():
        read_names_above(first_of_size, first_of_size is systems[0])
    credits = read_credits(sheets[0])
    for before, system in pairwise([None, *systems]):
        assert system
        lines.read_voltas(system.sheet, system, before)
        if before:
            find_movement(before, system)
    for sheet in sheets:
        guess_printed_tuplets(sheet)
    settle_rhythms(systems)
    read_lyrics(sheets)
    roster = follow_staves(systems)
    for staff in roster:
        settle_clefs(staff.rows)
    settle_keys([staff.rows for staff in roster], systems)
    has_release_signs = any(sheet.named({"ped-end"}) for sheet in sheets)
    _read_marks(sheets, systems)
    score = fill_score([page for page in read if isinstance(page, UnreadPage) or page.systems], make_parts(roster))
    score.credits, score.groups, score.page = credits, make_groups(score.parts, roster), page_geometry(sheets)
    for part in score.parts if has_release_signs else ():
        marks = (mark for bar in score.bars for staff in part.staves for _, mark in bar.staves[staff].directions)
        part.pedal_signs = any(mark.name == "ped" for mark in marks)
    findings = [finding for sheet in sheets for finding in findings_of(sheet, score)]
    return Reading(_plan(score), findings, {sheet.id: layout_of(sheet) for sheet in sheets}, unread)


def _read_each(pages: Sequence[PageSymbols | UnreadPage]) -> tuple[list[Sheet | UnreadPage], dict[str, str]]:
    """The pages as read, and apart from them, by id, those that are wholly in a notation that is not read."""
    read: list[Sheet | UnreadPage] = []
    unread = {}
    for page in pages:
        if isinstance(page, UnreadPage):
            read.append(page)
        elif page.staves and (sheet := read_usual_notation(page)):
            read.append(sheet)
        elif page.staves:
            unread[page.id] = NOT_READ
    return read, unread


def _check_size(systems: list[System]) -> None:
    bars = sum(measure.count for system in systems for measure in system.measures)
    if bars > MAX_BARS or max(len(system.rows) for system in systems) > MAX_PARTS:
        raise InputError(f"it is past the limit of {MAX_BARS:,} bars and {MAX_PARTS} staves; read it by --pages")


def _read_marks(sheets: list[Sheet], systems: list[System]) -> None:
    open_octave_lines: dict[int, str] = {}
    for sheet in sheets:
        lines.read_octave_lines(sheet, open_octave_lines)
        lines.read_pedals(sheet)
        lines.read_signs(sheet)
        lines.read_dynamics(sheet)
        lines.read_hairpins(sheet)
        read_note_marks(sheet)
        read_fingerings(sheet)
        doubt_unexplained_ink(sheet)
        read_texts(sheet)
        remark_on_leftovers(sheet)
        doubt_unclear_notes(sheet)
    read_curves(systems)


def _plan(score: Score) -> dict[str, Any]:
    join_broken_lines(score)
    tidy_lines(score)
    for part in score.parts:
        settle_signs(score, part)
        # Pairing orders the marks and drops each lone end, so the problems that it reports are already mended.
        for staff in part.staves:
            list(pair_lines(score, staff))
        list(pair_slurs(score, score.events(part)))
    plan = plan_of(score)
    for bar, entry in zip(score.bars, plan["bars"], strict=True):
        if not bar.staves[0].known:
            del entry[score.staff_ids[0]]
    return plan
