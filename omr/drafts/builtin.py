"""The built-in reader over a working directory: drawn pages and scanned ones, assembled as one piece."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from scorewright.core.errors import ScorewrightError
from scorewright.core.verbose import stage
from scorewright.core.workers import Workers
from scorewright.ingest.numbered.piece import PiecePage
from scorewright.ingest.preparing.pending import password_of
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.model.reading import PagesRead, Reading, UnreadPage
from scorewright.omr.model.symbols import PageSymbols
from scorewright.omr.pages.page_symbols import symbols_of_pages


def pages_with_drawn_music(workdir: Workdir, workers: Workers) -> set[str]:
    """The ids of the pages that draw staves. It is only a hint, so a page that cannot be probed is passed over."""
    sourced = [(page, workdir.manifest.source_of(page)) for page in workdir.pages if page.state == "ready"]
    calls = [(workdir.path.absolute(), page, password_of(source)) for page, source in sourced if source.type == "pdf"]
    found = set()
    for index, outcome in workers.run("scorewright.omr.pages.export_worker:draws_music", calls):
        with suppress(ScorewrightError, OSError):
            found |= {calls[index][1].id} if outcome.result() else set()
    return found


def read_pages(workdir: Workdir, pages: Sequence[PiecePage]) -> PagesRead:
    read = symbols_of_pages(workdir, pages)
    music = [page for page in pages if page.id in read.symbols or page.id in read.unread]
    return PagesRead(_assembled(music, read.symbols, read.unread), read.unread, exact=read.drawn)


@stage("assembling the bars")
def _assembled(pages: Sequence[PiecePage], symbols: dict[str, PageSymbols], unread: dict[str, str]) -> Reading | None:
    """Assemble the pages. One that makes the assembler fail is added to `unread`, so that the rest are still read."""
    from scorewright.omr.assemble.piece import assemble

    def attempt(chosen: Sequence[PiecePage]) -> Reading | str:
        try:
            return assemble([UnreadPage(p.id, p.bar_count) if p.id in unread else symbols[p.id] for p in chosen])
        except ScorewrightError as error:
            return str(error)
        except Exception as error:
            logging.getLogger(__name__).debug("the assembler failed", exc_info=True)
            return f"it met a fault in Scorewright ({error!r}); please report it"

    if len(unread) == len(pages):
        return None
    if isinstance(outcome := attempt(pages), Reading):
        return outcome
    read = [page for page in pages if page.id not in unread]
    faults = {page.id: fault for page in read if isinstance(fault := attempt([page]), str)}
    unread |= faults or {page.id: outcome for page in read}
    return _assembled(pages, symbols, unread)
