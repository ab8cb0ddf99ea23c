"""The pictures of the review page: each printed system, and the plan's engraving of the same bars."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

from scorewright.core.errors import ProgramError
from scorewright.core.progress import report_progress
from scorewright.ingest.numbered.piece import name_bars
from scorewright.ingest.views.canvas import Canvas
from scorewright.ingest.views.surroundings import Surroundings
from scorewright.omr.model.symbols import Box, grown
from scorewright.omr.verify.evidence.gather import page_image
from scorewright.omr.verify.evidence.page_bars import Stretch
from scorewright.omr.verify.evidence.printed import Spot
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.cases import Case
from scorewright.pipeline.proofreading.compare import MAX_BARS_WIDTH_SP, RING_SP, runs_of
from scorewright.pipeline.proofreading.engraving import MARGIN_SP, engrave
from scorewright.pipeline.proofreading.source_line import SourceLine

SPACE_PX = 16


@dataclass
class Panel:
    """A picture and places on it, all in staff spaces."""

    media_type: str
    content: bytes
    width: float
    height: float
    bars: dict[int, Box]
    # The height of each staff's middle, by its number in the full score.
    staves: dict[int, float]
    # Each with its finding's id.
    rings: list[tuple[str, Box]] = field(default_factory=list)


@dataclass
class ReviewLine:
    title: str
    bars: range
    # In place of a panel, why there is none.
    source: Panel | str
    result: Panel | str


def review_lines(account: Account) -> Iterator[ReviewLine]:
    runs = list(runs_of(account, range(1, len(account.score.bars) + 1), inf))
    for done, (bars, stretches) in enumerate(runs):
        report_progress(done, len(runs), f"engraving {name_bars(bars)}")
        cases = [case for case in account.open_cases if case.bar in bars]
        name = account.labels.name(bars[0], bars[-1])
        title = name[0].upper() + name[1:]
        if stretches:
            source = _source(account, bars, stretches, cases)
            title += f" · page {stretches[0].page.id}, system {stretches[0].system.number}"
            result = _result(account, bars, stretches, cases, source.width - 2 * MARGIN_SP)
            yield ReviewLine(title, bars, source, result)
        else:
            result = _result(account, bars, stretches, cases, 2 * MAX_BARS_WIDTH_SP)
            yield ReviewLine(title, bars, "These bars were not found on the pages.", result)


def _source(account: Account, bars: range, stretches: tuple[Stretch, ...], cases: list[Case]) -> Panel:
    page, system = stretches[0].page, stretches[0].system
    around = Surroundings(page_image(account.workdir, page.id), page, system)
    # The whole system, so that a bar which the plan skips is seen too.
    line = SourceLine(around, range(len(system.staves)), system.left, system.right)
    canvas = Canvas(round(line.width * SPACE_PX), round(line.height * SPACE_PX))
    line.draw(canvas, 0, SPACE_PX)
    boxes = {
        bar: box
        for bar in bars
        for own in [[each.bar for each in account.proof.stretches[bar] if each.system is system]]
        if (box := line.place(Spot(page.id, Box(own[0].left, system.top, own[-1].right, system.bottom))))
    }
    spots = ((case.finding.id, line.place(spot)) for case in cases for each in case.disputes for spot in each.spots)
    rings = [(key, grown(box, RING_SP)) for key, box in spots if box]
    staves = {
        staff + 1: box.y
        for printed, carried in zip(system.staves, account.proof.carrying.get(system, ()), strict=False)
        if (box := line.place(Spot(page.id, Box(system.left, printed.top, system.right, printed.bottom))))
        for staff in carried
    }
    return Panel("image/png", canvas.png(), line.width, line.height, boxes, staves, rings)


def _result(
    account: Account, bars: range, stretches: tuple[Stretch, ...], cases: list[Case], width: float
) -> Panel | str:
    score = account.score
    printed = {staff for each in stretches[:1] for carried in account.proof.carrying[each.system] for staff in carried}
    sounding = {
        staff
        for bar in bars
        for staff, staff_bar in enumerate(score.bars[bar - 1].staves)
        if any(event.notes for voice in staff_bar.voices for event in voice)
    }
    parts = [part for part in score.parts if not (printed | sounding).isdisjoint(part.staves)]
    try:
        plan = engrave(score, bars, parts or score.parts, width)
    except ProgramError as error:
        return f"{error}."
    heads = ((case.finding.id, plan.heads.get(note)) for case in cases for each in case.disputes for note in each.notes)
    rings = [(key, grown(box, RING_SP)) for key, box in heads if box]
    numbers = [staff + 1 for part in parts or score.parts for staff in part.staves]
    staves = dict(zip(numbers, plan.staves, strict=False))
    return Panel("image/svg+xml", plan.svg(), plan.width, plan.height, plan.bars, staves, rings)
