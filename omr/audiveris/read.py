"""From a working directory's pages, through Audiveris, to a draft."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from scorewright.core.findings import Finding
from scorewright.core.musicxml.read import read_with_losses
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.plan.from_score import plan_of
from scorewright.core.score.model import Bar, Score
from scorewright.ingest.layout.model import System
from scorewright.ingest.numbered.piece import PiecePage
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.audiveris.book import BookSystem
from scorewright.omr.audiveris.fitting import fit_bars
from scorewright.omr.audiveris.instruments import assign_instruments
from scorewright.omr.audiveris.joining import Section, join
from scorewright.omr.audiveris.locate import Command
from scorewright.omr.audiveris.run import Movement, Recognition
from scorewright.omr.model.placement import Placement
from scorewright.omr.model.reading import PagesRead, Reading

# Bar and staff from 0 -> the kind and the text of each doubt there.
_Doubts = dict[tuple[int, int], list[tuple[str, str]]]


def read_with_audiveris(
    workdir: Workdir, pages: Sequence[PiecePage], command: Command, seconds_a_page: float
) -> PagesRead:
    music = [page for page in pages if page.kind in ("music", "unreadable")]
    recognition = Recognition(workdir, command, seconds_a_page)
    recognition.failed = {page.id: problem for page in music if (problem := workdir.page(page.id).problem)}
    recognition.read(music)
    if not recognition.movements:
        return PagesRead(None, recognition.failed)
    pieces: list[Movement | PiecePage] = [*recognition.movements, *(p for p in music if p.id in recognition.failed)]
    pieces.sort(key=lambda piece: music.index(piece.pages[0] if isinstance(piece, Movement) else piece))
    musicxml, sections = join([p.musicxml if isinstance(p, Movement) else p.bar_count for p in pieces])
    score, losses = read_with_losses(musicxml, f"{workdir.path}: Audiveris's MusicXML")
    reading = _draft(score, list(zip(pieces, sections, strict=True)))
    reading.findings += _not_carried(losses)
    return PagesRead(reading, recognition.failed)


def _not_carried(losses: Losses) -> Iterator[Finding]:
    for what, bars in losses.items():
        # The instruments are chosen here, not by the importer.
        if '"instrument"' not in what:
            plain = re.sub(r"<([\w-]+)>", lambda tag: f"a sign ({tag[1].replace('-', ' ')})", what.partition(";")[0])
            text, bar = f"not carried over from Audiveris: {plain}", min(bars, default=None)
            yield Finding(text, bar, severity="note", kind="marks", source="reader", later_bars=tuple(bars[1:]))


def _draft(score: Score, pieces: list[tuple[Movement | PiecePage, Section]]) -> Reading:
    doubts: _Doubts = defaultdict(list)
    systems: dict[str, list[System]] = defaultdict(list)
    unread: set[int] = set()
    for piece, section in pieces:
        if isinstance(piece, PiecePage):
            unread.update(section.bars)
            continue
        if section.bars[0] > 1:
            score.bars[section.bars[0] - 1].starts = "line"
        if len(section.parts) < len(score.parts):
            doubts[section.bars[0], 0].append(("unclear", "fewer parts from here; check which staff went to which"))
        for page, system, groups in _paired_systems(piece, score.bars[section.bars[0] - 1 : section.bars[-1]]):
            bars = [replace(bar, count=len(group)) for bar, group in zip(system.layout.bars, groups, strict=True)]
            placement = Placement(page.width / system.size[0], page.height / system.size[1])
            systems[page.id].append(placement.system(replace(system.layout, bars=bars)))
            for place, doubt in _weak_places(score, section, system, groups):
                doubts[place].append(("unclear", doubt))
    _mark_movements(score)
    assign_instruments(score)
    for number, staff, doubt in fit_bars(score):
        doubts[number, staff].insert(0, ("rhythm", doubt))
    first = next(bar for bar in score.bars if bar.number not in unread)
    if not first.metre.terms:
        doubts[first.number, 0].append(("rhythm", "no time signature was read, so the bars' lengths are unchecked"))
    # Audiveris takes every picture for 300 dpi; the working directory knows the paper, and which staves are hidden.
    score.page, score.hide_empty_staves = None, False
    plan, staff_ids = plan_of(score), score.staff_ids
    findings = []
    for (number, staff), own in sorted(doubts.items()):
        text = "; ".join(dict.fromkeys(text for _, text in own))
        plan["bars"][number - 1].setdefault("doubt", {})[staff_ids[staff]] = text
        findings.append(Finding(text, number, severity="warning", kind=own[0][0], source="reader", staff=staff + 1))
    plan["bars"] = [entry for entry in plan["bars"] if entry["bar"] not in unread]
    return Reading(plan | {"bar_count": len(score.bars)}, findings, dict(systems))


def _paired_systems(movement: Movement, bars: list[Bar]) -> list[tuple[PiecePage, BookSystem, list[list[Bar]]]]:
    """Each system with the bars that each of its printed ones stands for; none on a page where they do not tally."""
    lines: list[list[list[Bar]]] = []
    resting = 0
    for bar in bars:
        if resting:
            lines[-1][-1].append(bar)
        elif bar.starts or not lines:
            lines.append([[bar]])
        else:
            lines[-1].append([bar])
        resting = resting - 1 if resting else max(bar.multirest - 1, 0)
    if len(lines) != len(movement.systems):
        return []
    paired = [(page, system, line) for (page, system), line in zip(movement.systems, lines, strict=True)]
    astray = {page for page, system, line in paired if len(system.layout.bars) != len(line)}
    return [entry for entry in paired if entry[0] not in astray]


def _weak_places(
    score: Score, section: Section, system: BookSystem, groups: list[list[Bar]]
) -> Iterator[tuple[tuple[int, int], str]]:
    for symbol in system.weak:
        index = sum(bar.right < symbol.box.x for bar in system.layout.bars)
        if index < len(groups):
            staves = score.parts[section.parts.get(symbol.part, 0)].staves
            staff = staves[min(symbol.staff, len(staves) - 1)]
            yield (groups[index][0].number, staff), f"Audiveris is unsure of one {symbol.name}"


def _mark_movements(score: Score) -> None:
    """Start a movement after a final barline where the metre is stated. Where the files divide says nothing."""
    for before, bar in pairwise(score.bars):
        if before.barline == "final" and not before.jumps and bar.starts and bar.shows_metre and not bar.signs:
            bar.movement = ""
