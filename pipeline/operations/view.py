"""Pictures of the pages in a working directory."""

from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import InputError, PlanError, UsageError
from scorewright.core.storage.archive import SCORE_SUFFIXES
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views.parts import PlanSoFar, score_staves
from scorewright.pipeline.results import Picture, Pictures


def view(
    workdir: Path,
    *,
    page: int | str | None = None,
    system: int | str | None = None,
    bars: int | str | None = None,
    staves: int | str | None = None,
    region: str | None = None,
    next: bool = False,
    overlay: bool = False,
    whole: bool = False,
    compare: bool = False,
    plan: Path | None = None,
    skip: int = 0,
) -> Pictures:
    """Picture bars at reading size, numbered, with the line's clef and key joined on. With no options: whole pages.

    Args:
        workdir: The working directory, or a score built from one.
        page: 2 or "1-3". Alone: the whole page, then its bars.
        system: Of the page, from 1.
        bars: 17 or "17-19", counted through the piece. "5:4, 6:violas" gives close-ups of bar:staff.
        staves: Numbers or parts of the plan: "1-2", "violas". One staff of one bar adds a close-up.
        region: "left,top,right,bottom" in percent of the page; works where no staves were found.
        next: The first bars that the plan lacks.
        overlay: Draw the bars, staves and systems found, to check them.
        whole: Only the whole page, as for its titles.
        compare: Put the plan's engraving under the page, with disputed notes ringed. Without bars: each finding.
        plan: To compare, if not the directory's own.
        skip: Pictures of this request already seen.
    """
    from scorewright.ingest.views.allowance import callers_allowance
    from scorewright.ingest.views.request import Request
    from scorewright.ingest.views.show import show

    if workdir.suffix.lower() in SCORE_SUFFIXES and not workdir.is_dir():
        from scorewright.pipeline.account.subject import open_with_pages

        workdir, plan = open_with_pages(workdir).pages, plan or (workdir if compare else None)
    opened = Workdir.open(workdir)
    request = Request(_text(page), _text(system), _text(bars), _text(staves), _text(region), next, overlay, skip, whole)
    if plan and not compare:
        raise UsageError(f"{plan}: a plan is named only for the compare view; add `compare`")
    if compare:
        from scorewright.pipeline.proofreading.compare import show_comparisons

        shown = show_comparisons(opened.path, plan, request)
    else:
        from scorewright.pipeline.proofreading.printed_changes import PrintedChanges

        so_far = plan_so_far(opened.path)
        changes = PrintedChanges(opened, so_far)
        shown = show(opened, replace(request, close_up=True), so_far, changes, callers_allowance())
    return Pictures(pictures=[Picture(*picture) for picture in shown.pictures], note="\n".join(shown.notes))


def plan_so_far(workdir: Path) -> PlanSoFar:
    """A plan that cannot be read must not hide the pages, so its problem is carried and not raised."""
    path = workdir / "plan.json"
    if not path.is_file():
        return PlanSoFar()
    from scorewright.core.plan.compile import compile_plan
    from scorewright.core.plan.staff_texts import read_staff_texts
    from scorewright.core.plan.store import read_plan

    try:
        plan, _ = read_plan(path)
        score = compile_plan(plan, focus=()).score
    except (InputError, PlanError) as error:
        return PlanSoFar(problem=str(error))
    written = {(bar, staff + 1) for bar, row in read_staff_texts(plan, score.parts, []).by_bar.items() for staff in row}
    return PlanSoFar(score_staves(score), written, score)


def _text(value: int | str | None) -> str | None:
    return None if value is None else str(value).strip() or None
