"""The commands that measure accuracy."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from benchmarks.accuracy import reports
from benchmarks.accuracy.judging import judge
from benchmarks.accuracy.measuring import Route, by_import, by_reader, measure_all, ready_made
from benchmarks.accuracy.runs import Run
from benchmarks.cases import Case, Only, find_cases
from benchmarks.musicxml import ScoreFile
from benchmarks.work_folder import work_folder
from scorewright.core.errors import InputError, UsageError

Jobs = Annotated[int, Parameter(validator=validators.Number(gte=1))]
ExistingFile = Annotated[Path, Parameter(validator=validators.Path(exists=True, dir_okay=False))]


def accuracy(
    folders: list[Path],
    /,
    *,
    only: Only = (),
    wrong: bool = False,
    save: Path | None = None,
    since: Path | None = None,
    keep: Path | None = None,
    imported: bool = False,
    results: Path | None = None,
    jobs: Jobs = 1,
) -> None:
    """Transcribe cases, and give their figures by case, by book and pooled.

    Args:
        folders: Cases, or folders of cases.
        only: Take the cases whose name or book holds one of these texts.
        wrong: List every wrong bar and detail, or with --since every change.
        save: Save the run in this file.
        since: Show what has changed since this saved run.
        keep: Leave the scores and working directories in a new folder inside this one.
        imported: Import and build each truth, in place of reading its pages.
        results: Judge the scores in this folder, each named after its case, in place of reading the pages.
        jobs: How many cases to work on at once.
    """
    if imported and results:
        raise UsageError("--imported and --results each say where the scores come from; give one")
    route: Route = by_import if imported else by_reader
    if results:
        route = partial(ready_made, results)
    earlier = Run.load(since) if since else None
    with work_folder(keep) as folder:
        run = measure_and_print(_measurable(find_cases(folders, only)), route, folder, jobs, wrong and not earlier)
    if save:
        run.save(save)
    if earlier:
        print(f"\nSince {since}:")
        _print(reports.changes(earlier, run, None if wrong else reports.MOST_CHANGES))


def compare(truth: ExistingFile, result: ExistingFile, /) -> None:
    """List what differs between two scores, and give the figures.

    Args:
        truth: The right score: MusicXML, MXL, MSCZ or MSCX.
        result: The score to judge.
    """
    measurement = judge(ScoreFile(truth), ScoreFile(result))
    _print(reports.what_is_wrong(measurement))
    _print([reports.heading("", len(result.name)), reports.case_row(result.name, measurement, len(result.name))])


def changes(before: Path, after: Path, /, *, wrong: bool = False) -> None:
    """Show what differs between two saved runs, by case and by bar.

    Args:
        before: The earlier run.
        after: The later run.
        wrong: List every change.
    """
    _print(reports.changes(Run.load(before), Run.load(after), None if wrong else reports.MOST_CHANGES))


def measure_and_print(cases: list[Case], route: Route, folder: Path, jobs: int, lists_wrong: bool) -> Run:
    width = max(len(name) for case in cases for name in (case.name, case.book, "book"))
    run = Run(cases={})
    print(reports.heading("case", width))
    for name, measurement in measure_all(cases, route, folder, jobs):
        run.cases[name] = measurement
        print(reports.case_row(name, measurement, width), flush=True)
        if lists_wrong:
            _print(f"  {line}" for line in reports.what_is_wrong(measurement))
    _print(["", *reports.summary(run, width)])
    return run


def _measurable(cases: list[Case]) -> list[Case]:
    left_out = [case.name for case in cases if not case.truth and not case.facts.expect]
    if len(left_out) == len(cases):
        raise InputError("no case has a truth.musicxml, or an `expect` in its case.json")
    if left_out:
        print(f"Left out, with no truth.musicxml and no `expect`: {', '.join(left_out)}", file=sys.stderr)
    return [case for case in cases if case.name not in left_out]


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)
