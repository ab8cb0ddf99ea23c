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
from scorewright.pipeline.proofreading.compare import LEGEND, pictures_of_bars, pictures_of_findings
from scorewright.pipeline.proofreading.printed_changes import PrintedChanges


def show_comparisons(workdir: Path, plan: Path | None, request: Request) -> Shown:
    request.check()
    if request != Request(bars=request.bars, staves=request.staves, skip=request.skip):
        raise UsageError("the compare view goes by the plan's bars; give it only `bars`, `staves` and `skip`")
    account = check(workdir, plan)
    staves, changes = _staves(account.score, request.staves), PrintedChanges(account.workdir, _so_far(account.score))
    if request.bars:
        comparisons = pictures_of_bars(
            account, changes, parse_ranges(request.bars, len(account.score.bars), "bar"), staves
        )
    else:
        comparisons = pictures_of_findings(account, changes, staves)
    pictures: list[tuple[Path, str]] = []
    allowance, size, notes, page = callers_allowance(), 0, [LEGEND], None
    for each in islice(comparisons, request.skip, None):
        before, page = page, each.stretches[0].page if each.stretches else None
        is_spent = allowance.is_spent(len(pictures), starts_page=page is not before)
        if is_spent or (size := size + len(png := each.png())) > allowance.size:
            notes.append(f"More follows: make the same request with `skip` {request.skip + len(pictures)}.")
            break
        name = f"plan-bar{each.bars[0]}-staff{each.parts[0].first_staff + 1}"
        pictures.append((save_picture(account.workdir.path, name, png), each.caption))
    forget_old_pictures(account.workdir.path)
    if not pictures and request.skip:
        raise UsageError(f"nothing to show in {workdir}: there are no more than {request.skip} pictures")
    unpictured = [] if request.bars else _unpictured(account, staves)
    if pictures:
        return Shown(pictures, [*unpictured, *notes])
    notes = unpictured or ["No finding is open; give `bars` to compare any."]
    return Shown([], [*notes, *(remark.message for remark in account.remarks)])


def _unpictured(account: Account, staves: list[int]) -> list[str]:
    cases = (case for case in account.open_cases if case.is_whole_bar or case.staff in staves)
    bars = {case.bar for case in cases if case.is_remark and case.bar}
    if not bars:
        return []
    return [f"The plan has doubts or warnings of its own in {name_bars(bars)}; give `bars` to see those."]


def _so_far(score: Score) -> PlanSoFar:
    written = {(bar.number, staff) for bar in score.bars for staff, each in enumerate(bar.staves, 1) if each.known}
    return PlanSoFar(written=written, score=score)


def _staves(score: Score, named: str | None) -> list[int]:
    staves = score_staves(score)
    return [number - 1 for number in staves_named(named, staves, len(staves))] if named else list(range(len(staves)))
