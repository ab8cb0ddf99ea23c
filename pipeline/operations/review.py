"""Going through a plan's doubtful bars: seeing each against the page, and deciding it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.documents import read_document_file
from scorewright.core.errors import InputError, PlanError, UsageError
from scorewright.core.findings import Finding, describe
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.doubts import without_doubts
from scorewright.core.plan.patching import RESTRUCTURING, apply_patch, spread_entry
from scorewright.core.plan.problems import suggest
from scorewright.core.plan.schema import PlanBar, PlanHeader
from scorewright.core.plan.store import locked, plan_file, read_plan_document, write_plan_document
from scorewright.core.ranges import format_ranges, parse_ranges
from scorewright.ingest.manifest import MANIFEST_NAME
from scorewright.pipeline.doubtful import DoubtfulBar, accept_warnings, doubtful_bars
from scorewright.pipeline.operations.results import Picture, Pictures
from scorewright.pipeline.operations.view import plan_so_far
from scorewright.pipeline.plans import PlanReport, compile_document, open_plan, report_on

BARS_AT_A_TIME = 6
# In a larger score only the doubtful staves are shown.
MOST_STAVES_SHOWN = 4

_HOW = 'Decide with `review-apply` (review_apply): {"accept": "3,5", "bars": [{"bar": 4, "STAFF": "its right text"}]}.'


@dataclass(kw_only=True)
class ReviewItem(DoubtfulBar):
    # The bar as the plan has it.
    written: dict[str, Any]
    pictures: list[Path] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join(
            [f"Bar {self.bar}:", *self.problems, *self.doubts, json.dumps(self.written, ensure_ascii=False)]
        )


@dataclass(kw_only=True)
class Review(Pictures):
    doubtful_bars: str
    # The first few.
    items: list[ReviewItem]


def review_create(score_path: Path, *, bars: str | None = None) -> Review:
    """Show the first few bars that have a doubt or a problem, each with its picture and its text.

    Args:
        score_path: A working directory, or a plan.
        bars: Only those among these, such as 17-.
    """
    path, plan, compiled = open_plan(score_path)
    doubtful = doubtful_bars(path, compiled)
    wanted = set(parse_ranges(bars, len(compiled.score.bars), "bars")) if bars else None
    chosen = [bar for bar in doubtful if wanted is None or bar.bar in wanted]
    entries = {entry.bar: entry.model_dump(exclude_defaults=True) for entry in plan.bars}
    items = [_item(bar, entries.get(bar.bar, {}), compiled.score.staff_ids) for bar in chosen[:BARS_AT_A_TIME]]
    if (path.parent / MANIFEST_NAME).is_file():
        items, pictures, notes = _illustrated(path.parent, items, compiled.score.staff_ids)
    else:
        pictures, notes = [], [item.text() for item in items]
    notes += describe(problem for problem in compiled.problems if not problem.bar)
    notes += [f"Bars {format_ranges(compiled.unwritten)} are not written yet."] * bool(compiled.unwritten)
    listed = format_ranges(bar.bar for bar in doubtful)
    notes.append(f"Doubtful bars: {listed}. {_HOW}" if doubtful else "No bar is in doubt.")
    if later := chosen[len(items) :]:
        notes.append(f'Then ask again for the rest, or see them now with `bars` "{later[0].bar}-".')
    status = "needs_review" if doubtful else report_on(path, compiled, compiled.errors).status
    return Review(status=status, pictures=pictures, note="\n".join(notes), doubtful_bars=listed, items=items)


def _item(bar: DoubtfulBar, entry: dict[str, Any], staff_ids: list[str]) -> ReviewItem:
    shown = staff_ids if len(staff_ids) <= MOST_STAVES_SHOWN else bar.staves
    written = {key: value for key, value in entry.items() if key in shown or key in PlanBar.model_fields}
    return ReviewItem(**vars(bar), written=without_doubts(written))


def _illustrated(
    folder: Path, items: list[ReviewItem], staff_ids: list[str]
) -> tuple[list[ReviewItem], list[Picture], list[str]]:
    """As many of the items as one result has room for, their pictures, and what must be said beside them."""
    from scorewright.ingest.views.canvas import MAX_RESULT_BYTES
    from scorewright.ingest.views.request import MOST_PICTURES, Request
    from scorewright.ingest.views.show import show
    from scorewright.ingest.workdir import Workdir

    workdir, plan = Workdir.open(folder), plan_so_far(folder)
    pictures: list[Picture] = []
    notes: list[str] = []
    for index, item in enumerate(items):
        staves = ",".join(item.staves) if len(staff_ids) > MOST_STAVES_SHOWN else None
        try:
            shown = show(workdir, Request(bars=str(item.bar), staves=staves), plan)
        except (InputError, UsageError) as error:
            notes.append(f"{item.text()}\nIt has no picture: {error}.")
            continue
        own = [Picture(path, text if n else f"{item.text()}\n{text}") for n, (path, text) in enumerate(shown.pictures)]
        size = sum(picture.path.stat().st_size for picture in pictures + own)
        if pictures and (size > MAX_RESULT_BYTES or len(pictures + own) > MOST_PICTURES):
            return items[:index], pictures, notes
        item.pictures = [picture.path for picture in own]
        pictures += own
        notes += [item.text()] * (not own) + [note for note in shown.notes if note not in notes]
    return items, pictures, notes


@dataclass(kw_only=True)
class Decided(PlanReport):
    accepted: str
    replaced: str
    doubtful_bars: str
    # What else was stored, such as "title".
    fields: list[str] = field(default_factory=list)

    def text(self) -> str:
        done = [
            f"{what} bars {bars}" for what, bars in (("accepted", self.accepted), ("replaced", self.replaced)) if bars
        ]
        done += [f"stored {', '.join(self.fields)}"] * bool(self.fields)
        left = f"bars {self.doubtful_bars} are still in doubt" if self.doubtful_bars else "no bar is in doubt"
        return "\n".join([*done, super().text(), left])


def review_apply(
    score_path: Path,
    decisions: dict[str, Any] | None = None,
    *,
    decisions_path: Path | None = None,
    output_path: Path | None = None,
) -> Decided:
    """Settle doubtful bars, which lose their doubts. If one decision is at fault, none is stored.

    Args:
        score_path: A working directory, or a plan.
        decisions: "accept": the bars that are right, as "3,5-7". Beside it, all that a patch takes, such as "bars".
            In a shell: a file, - for stdin, or the JSON.
        decisions_path: A file of that JSON, in its place.
        output_path: Write the plan here, and leave the input as it is.
    """
    if (decisions is None) == (decisions_path is None):
        raise UsageError(f"{score_path}: give either decisions or decisions_path. {_HOW}")
    given = read_document_file(decisions_path) if decisions_path else decisions or {}
    given = {"bars": [given]} if "bar" in given else given
    path = plan_file(score_path)
    target = plan_file(output_path) if output_path else path
    read_plan_document(path)
    with locked(target):
        document = read_plan_document(path)
        if moves := {key: given[key] for key in RESTRUCTURING if key in given}:
            document = apply_patch(document, moves, str(path)).document
        before = compile_document(document, path)
        header = {key: value for key, value in given.items() if key in PlanHeader.model_fields}
        bar_count = max(len(before.score.bars), count if type(count := header.get("bar_count")) is int else 0)
        accepted, entries = _read_decisions(given, bar_count, path)
        decided = accepted | {entry["bar"] for entry in entries}
        document["bars"] = [
            without_doubts(entry) if isinstance(entry, dict) and entry.get("bar") in decided else entry
            for entry in document.get("bars", [])
        ]
        patched = apply_patch(document, header | {"bars": entries}, str(path))
        after = compile_document(patched.document, path)
        if faults := [*patched.refusals, *_faults(before, after, accepted, decided)]:
            raise PlanError(
                f"{path}: no decision was stored; mend what is listed, and send all again", describe(faults)
            )
        write_plan_document(target, patched.document)
        accept_warnings(target, after, accepted - patched.bars)
    doubtful = doubtful_bars(target, after)
    open_problems = {text for bar in doubtful for text in bar.problems}
    report = Decided(
        **vars(report_on(target, after, [p for p in after.problems if not p.bar or str(p) in open_problems])),
        accepted=format_ranges(accepted - patched.bars),
        replaced=format_ranges(patched.bars),
        fields=[*moves, *header],
        doubtful_bars=format_ranges(bar.bar for bar in doubtful),
    )
    report.status = "needs_review" if doubtful else report.status
    return report


def _read_decisions(given: dict[str, Any], bar_count: int, path: Path) -> tuple[set[int], list[dict[str, Any]]]:
    """The accepted bars, and an entry for each one that is replaced."""
    patch_fields = [*PlanHeader.model_fields, *RESTRUCTURING]
    fields = ["accept", "bars", *patch_fields]
    accept, entries = given.get("accept"), given.get("bars") or []
    refusals = [Finding(f"{key}: unknown field; {suggest(key, fields)}") for key in given if key not in fields]
    if not isinstance(entries, list) or not (accept or entries or given.keys() & patch_fields):
        refusals.append(Finding(f"there is no decision. {_HOW}"))
        entries = []
    spread = [change for entry in entries for _, change in spread_entry(entry, bar_count, refusals)]
    refusals += [Finding(f"the plan ends at bar {bar_count}", e["bar"]) for e in spread if e["bar"] > bar_count]
    refusals += [
        Finding('has no new text; give it, or put the bar in "accept"', e["bar"]) for e in spread if len(e) == 1
    ]
    if refusals:
        raise PlanError(f"{path}: no decision was stored; mend what is listed", describe(refusals))
    text = ",".join(map(str, accept)) if isinstance(accept, list) else str(accept or "")
    return set(parse_ranges(text, bar_count, "the accepted bars")) if text else set(), spread


def _faults(before: Compiled, after: Compiled, accepted: set[int], decided: set[int]) -> list[Finding]:
    """Errors in the decided bars, and any that the decisions caused elsewhere."""
    old = set(before.errors)
    unwritten = [Finding("is not written, so there is nothing to accept", n) for n in after.unwritten if n in accepted]
    return [*unwritten, *(error for error in after.errors if error.bar in decided or error not in old)]
