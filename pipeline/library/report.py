"""The report on a library, with the scores that need the most checking first."""

import csv
import io
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import get_args

from scorewright.core.files import write_atomically
from scorewright.pipeline.library.job import Job
from scorewright.pipeline.library.records import Outcome, State, printable

FORMAT = "scorewright-batch-report"
VERSION = 1
REPORT_NAMES = ("report.html", "report.csv", "report.json")
STATES: tuple[State, ...] = get_args(State)
# What a spreadsheet would take for the start of a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(kw_only=True)
class Entry(Outcome):
    rank: int
    # Within the library.
    source: str
    files: int
    # Within the output folder; "" where there is none.
    score_file: str
    workdir: str
    review_page: str


@dataclass
class Report:
    library: str
    scores: list[Entry]
    # Place -> why it is no score.
    left_out: dict[str, str]
    # The names of earlier outputs whose source is no longer in the library.
    orphans: list[str]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(entry.state for entry in self.scores)
        return {state: counts[state] for state in STATES if counts[state]}


def ranked(outcomes: Mapping[Job, Outcome]) -> list[Entry]:
    def order(job: Job) -> tuple[int, ...]:
        outcome = outcomes[job]
        return STATES.index(outcome.state), -outcome.effort, -outcome.bars

    return [_entry(rank, job, outcomes[job]) for rank, job in enumerate(sorted(outcomes, key=order), 1)]


def _entry(rank: int, job: Job, outcome: Outcome) -> Entry:
    def within(path: Path) -> str:
        return path.relative_to(job.out).as_posix() if path.exists() else ""

    # The files that a failed or waiting score still has are an earlier run's.
    is_current = outcome.state not in ("failed", "waiting")
    return Entry(
        **vars(replace(outcome, remarks=list(map(printable, outcome.remarks)))),
        rank=rank,
        source=printable(str(job.source.place)) + "/" * job.source.is_folder,
        files=len(job.source.files),
        score_file=within(job.score_file) if is_current else "",
        workdir=within(job.workdir),
        review_page=within(job.review_page) if is_current else "",
    )


def write_report(out: Path, report: Report) -> None:
    from scorewright.pipeline.library.report_html import report_html

    document = {"format": FORMAT, "version": VERSION, "counts": report.counts, **asdict(report)}
    page, table, data = (out / name for name in REPORT_NAMES)
    write_atomically(page, report_html(report))
    write_atomically(table, _as_csv(report.scores))
    write_atomically(data, json.dumps(document, ensure_ascii=False, indent=1) + "\n")


def _as_csv(entries: list[Entry]) -> bytes:
    columns = list(dict.fromkeys(["rank", "source", *(each.name for each in fields(Entry))]))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_cell(getattr(entry, column)) for column in columns] for entry in entries)
    # Excel reads UTF-8 only after a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    value = " | ".join(value) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
