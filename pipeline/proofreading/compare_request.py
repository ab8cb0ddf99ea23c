"""Answering a request for the compare view with as many pictures as one result may hold."""

from itertools import islice
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.ranges import name_bars, parse_ranges
from scorewright.core.score.model import Score
from scorewright.ingest.views.allowance import callers_allowance
from scorewright.ingest.views.gallery import forget_old_pictures, save_picture
from scorewright.ingest.views.parts import PlanSoFar, score_staves, staves_named
from scorewright.ingest.views.request import Request
from scorewright.ingest.views.show import Shown
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.gathering import check
from scorewright.pipeline.proofreading.compare import LEGEND, of_bars, of_findings
from scorewright.pipeline.proofreading.printed_changes import PrintedChanges


def show_comparisons(workdir: Path, plan: Path | None, request: Request) -> Shown:
    request.check()
    if request != Request(bars=request.bars, staves=request.staves, skip=request.skip):
        raise UsageError("the compare view goes by the plan's bars; give it only `bars`, `staves` and `skip`")
    checked = check(workdir, plan)
    staves, changes = _staves(checked.score, request.staves), PrintedChanges(checked.workdir, _so_far(checked.score))
    if request.bars:
        comparisons = of_bars(checked, changes, parse_ranges(request.bars, len(checked.score.bars), "bar"), staves)
    else:
        comparisons = of_findings(checked, changes, staves)
    pictures: list[tuple[Path, str]] = []
    allowance, size, notes, page = callers_allowance(), 0, [LEGEND], None
    for each in islice(comparisons, request.skip, None):
        before, page = page, each.stretches[0].page if each.stretches else None
        is_spent = allowance.is_spent(len(pictures), starts_page=page is not before)
        if is_spent or (size := size + len(png := each.png())) > allowance.size:
            notes.append(f"More follows: make the same request with `skip` {request.skip + len(pictures)}.")
            break
        name = f"plan-bar{each.bars[0]}-staff{each.parts[0].first_staff + 1}"
        pictures.append((save_picture(checked.workdir.path, name, png), each.caption))
    forget_old_pictures(checked.workdir.path)
    if not pictures and request.skip:
        raise UsageError(f"nothing to show in {workdir}: there are no more than {request.skip} pictures")
    unpictured = [] if request.bars else _unpictured(checked, staves)
    if pictures:
        return Shown(pictures, [*unpictured, *notes])
    return Shown(
        [],
        [
            *(unpictured or ["No finding is open; give `bars` to compare any."]),
            *(remark.message for remark in checked.remarks),
        ],
    )


def _unpictured(checked: Account, staves: list[int]) -> list[str]:
    cases = (case for case in checked.open_cases if case.is_whole_bar or case.staff in staves)
    bars = {case.bar for case in cases if case.is_remark and case.bar}
    return [f"The plan has doubts or warnings of its own in {name_bars(bars)}; give `bars` to see those."] * bool(bars)


def _so_far(score: Score) -> PlanSoFar:
    written = {(bar.number, staff) for bar in score.bars for staff, each in enumerate(bar.staves, 1) if each.known}
    return PlanSoFar(written=written, score=score)


def _staves(score: Score, named: str | None) -> list[int]:
    staves = score_staves(score)
    return [number - 1 for number in staves_named(named, staves, len(staves))] if named else list(range(len(staves)))
