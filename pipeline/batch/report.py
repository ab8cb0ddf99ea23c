"""The report on a library, with the scores that need the most checking first."""

import csv
import io
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import get_args

from scorewright.editor.edits.gate import Output, claim_all
from scorewright.editor.edits.ledger import recorded_digests
from scorewright.pipeline.batch.job import Job
from scorewright.pipeline.batch.records import Outcome, State, is_batch_output, printable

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
    confirmed: int


@dataclass
class Report:
    # Its folder's name.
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
        **vars(replace(outcome, remarks=[printable(job.without_folders(text)) for text in outcome.remarks])),
        rank=rank,
        source=printable(str(job.source.place)) + ("/" if job.source.is_folder else ""),
        files=len(job.source.files),
        score_file=within(job.score_file) if is_current else "",
        workdir=within(job.workdir),
        review_page=within(job.review_page) if is_current else "",
        confirmed=0 if outcome.state == "prepared" else outcome.bars - outcome.doubted - outcome.unchecked,
    )


def claim_report(out: Path, force: bool = False) -> list[Output]:
    """A table that a librarian has added to is not replaced."""
    paths = [out / name for name in REPORT_NAMES]
    # Nothing tells whether the first release's report has been changed, so a copy of it is kept.
    is_older = is_batch_output(out) and not any(recorded_digests(path) for path in paths)
    return claim_all(paths, force=force or is_older)


def write_report(outputs: list[Output], report: Report, html: str) -> None:
    document = {"format": FORMAT, "version": VERSION, "counts": report.counts, **asdict(report)}
    page, table, data = outputs
    page.write(html)
    data.write(json.dumps(document, ensure_ascii=False, indent=1).encode(errors="backslashreplace") + b"\n")
    table.write(_as_csv(report.scores))


def _as_csv(entries: list[Entry]) -> bytes:
    """The table is for a person, so its bars have MuseScore's numbers and its findings are among the remarks."""
    names = (each.name for each in fields(Entry) if each.name not in ("findings", "doubtful_bars_in_musescore"))
    columns = list(dict.fromkeys(["rank", "source", *names]))
    entries = [replace(entry, doubtful_bars=entry.doubted_for_musicians) for entry in entries]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_cell(getattr(entry, column)) for column in columns] for entry in entries)
    # Excel reads UTF-8 only after a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    value = " | ".join(value) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
