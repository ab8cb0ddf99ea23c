"""The built-in reader over a working directory: each page that a notation program drew is read, and no other."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import InputError, ScorewrightError
from scorewright.core.progress import caller_patience, report_progress
from scorewright.ingest.manifest import Page
from scorewright.ingest.piece import PiecePage
from scorewright.ingest.prepare_pages import password_of
from scorewright.ingest.prepare_workers import WorkerLostError, Workers, describe_failure
from scorewright.ingest.sources.files import PasswordError
from scorewright.ingest.workdir import Workdir
from scorewright.omr.page_reading import PagesRead, Placement
from scorewright.omr.reading import Reading, UnreadPage
from scorewright.omr.symbols import PageSymbols

SCANNED = "a scan or a photo, not drawn by a notation program"
# What a caller in a hurry spends on learning whether a draft is to be had.
PROBE_SECONDS = 5.0

_WORKER = "scorewright.omr.export_worker"
_Call = tuple[Path, Page, str | None]


def pages_with_drawn_music(workdir: Workdir, workers: Workers) -> set[str]:
    """Only a hint, so a page that cannot be probed is passed over."""
    calls = _calls(workdir, workdir.pages)
    deadline = None if caller_patience() is None else time.monotonic() + PROBE_SECONDS
    found = set()
    for index, outcome in workers.run(f"{_WORKER}:draws_music", calls, deadline):
        with suppress(ScorewrightError, RuntimeError, OSError):
            found |= {calls[index][1].id} if outcome.result() else set()
    return found


def read_exports(workdir: Workdir, pages: Sequence[PiecePage]) -> PagesRead:
    symbols, placements, failed = _read_pages(workdir, [workdir.page(page.id) for page in pages])
    music = [page for page in pages if page.id in symbols or page.id in failed or page.kind in ("music", "unreadable")]
    unread = {
        page.id: failed.get(page.id) or workdir.page(page.id).problem or SCANNED
        for page in music
        if page.id not in symbols
    }
    reading = _assembled(music, symbols, unread)
    if reading is None:
        return PagesRead(None, unread)
    findings = [
        replace(finding, box=placements[finding.page].box(finding.box)) if finding.page in placements else finding
        for finding in reading.findings
    ]
    systems = {
        page_id: [placements[page_id].system(system) for system in found]
        for page_id, found in reading.systems.items()
        if page_id in placements
    }
    return PagesRead(Reading(reading.plan, findings, systems), unread)


def _calls(workdir: Workdir, pages: Sequence[Page]) -> list[_Call]:
    sourced = [(page, workdir.manifest.source_of(page)) for page in pages if page.state == "ready"]
    return [(workdir.path.absolute(), page, password_of(source)) for page, source in sourced if source.type == "pdf"]


def _read_pages(
    workdir: Workdir, pages: Sequence[Page]
) -> tuple[dict[str, PageSymbols], dict[str, Placement], dict[str, str]]:
    """By page id: the symbols, where they lie on the clean page, and why there are none."""
    calls = _calls(workdir, pages)
    symbols, placements, failed = {}, {}, {}
    with Workers() as workers:
        for done, (index, outcome) in enumerate(workers.run(f"{_WORKER}:symbols_of", calls), 1):
            page = calls[index][1]
            report_progress(done, len(calls), f"reading {page.origin}")
            try:
                found, box = outcome.result()
            except PasswordError:
                raise
            except (InputError, WorkerLostError, RuntimeError) as error:
                failed[page.id] = describe_failure("it", error)
                continue
            if found:
                symbols[page.id] = found
                placements[page.id] = Placement(box.width / found.width, box.height / found.height, box.left, box.top)
    return symbols, placements, failed


def _assembled(pages: Sequence[PiecePage], symbols: dict[str, PageSymbols], unread: dict[str, str]) -> Reading | None:
    """A page that trips the assembler joins the unread ones, so that the rest are still read."""
    from scorewright.omr.assemble.piece import assemble

    def attempt(chosen: Sequence[PiecePage]) -> Reading | str:
        try:
            return assemble([UnreadPage(p.id, p.bar_count) if p.id in unread else symbols[p.id] for p in chosen])
        except ScorewrightError as error:
            return str(error)
        except Exception as error:
            return f"it met a fault in Scorewright ({error!r}); please report it"

    if len(unread) == len(pages):
        return None
    if isinstance(outcome := attempt(pages), Reading):
        return outcome
    read = [page for page in pages if page.id not in unread]
    faults = {page.id: fault for page in read if isinstance(fault := attempt([page]), str)}
    unread |= faults or {page.id: outcome for page in read}
    return _assembled(pages, symbols, unread)
