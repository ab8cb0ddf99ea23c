"""Running Audiveris over pages, so that one which it fails on costs no other."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from filelock import FileLock

from scorewright.core.errors import InputError
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.musicxml.reading.fields import Element
from scorewright.core.process import ProgramTimeoutError, run_program
from scorewright.core.progress import Cancelled, raise_if_cancelled, report_progress
from scorewright.core.storage.archive import read_score_xml
from scorewright.core.storage.files import hidden_folder, restrict_like, write_atomically
from scorewright.ingest.numbered.piece import PiecePage, name_pages
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.audiveris.book import Book, BookSystem, read_book
from scorewright.omr.audiveris.feed import obstacle, write_book
from scorewright.omr.audiveris.locate import FLATPAK_ID, Command
from scorewright.omr.audiveris.private_paths import remove_private_paths

FOLDER = "audiveris"
# Audiveris carries the metre, slurs and parts from page to page, but a failure costs the whole run.
PAGES_A_RUN = 20

_STEM = "pages"
_SWITCH = "org.audiveris.omr.sheet.ProcessingSwitches."
_SUCCEEDED = "succeeded"
_LOG = "output.log"


@dataclass
class Movement:
    """One exported file."""

    musicxml: Element
    pages: list[PiecePage]
    # Empty if there was no .omr to tell.
    systems: list[tuple[PiecePage, BookSystem]]


@dataclass
class Recognition:
    workdir: Workdir
    command: Command
    seconds_a_page: float
    # In reading order.
    movements: list[Movement] = field(default_factory=list)
    # Page id -> why.
    failed: dict[str, str] = field(default_factory=dict)

    def read(self, pages: Sequence[PiecePage]) -> None:
        self.failed |= {page.id: why for page in pages if (why := obstacle(page))}
        # A second caller waits, and then finds the first one's work done.
        with FileLock(hidden_folder(self.workdir.path) / "audiveris.lock"):
            for run in self._unbroken_runs(pages):
                for start in range(0, len(run), PAGES_A_RUN):
                    batch = run[start : start + PAGES_A_RUN]
                    report_progress(pages.index(batch[0]), len(pages), f"Audiveris reads page {name_pages(batch)}")
                    self._read_together(batch)
        report_progress(len(pages), len(pages), "Audiveris has finished")

    def _unbroken_runs(self, pages: Sequence[PiecePage]) -> list[list[PiecePage]]:
        """The runs of adjoining pages that have not failed."""
        runs = groupby(pages, lambda page: page.id in self.failed)
        return [list(run) for has_failed, run in runs if not has_failed]

    def _read_together(self, pages: list[PiecePage]) -> None:
        folder = self._folder(pages)
        was_done = (folder / _SUCCEEDED).exists()
        failure = None if was_done else self._run(pages, folder)
        book = _book_in(folder)
        if not failure:
            try:
                movements = _movements(folder, book, pages)
            except InputError as error:
                failure = f"Audiveris wrote nothing usable ({str(error).removeprefix(f'{folder}: ').split(';')[0]})"
                (folder / _SUCCEEDED).unlink(missing_ok=True)
            else:
                (folder / _SUCCEEDED).touch()
                self.movements += movements
                read = {page.id for movement in movements for page in movement.pages}
                self.failed |= {page.id: "Audiveris found no music on it" for page in pages if page.id not in read}
                return
        unfinished = [page for sheet, page in enumerate(pages, 1) if not book or sheet not in book.finished]
        # A run that stops at its first bad page leaves the later ones unfinished too, so each gets a trial alone.
        if len(pages) == 1:
            self.failed[pages[0].id] = f"{failure}; see {FOLDER}/{folder.name}/{_LOG} in the working directory"
        elif 0 < len(unfinished) < len(pages):
            culprit = pages.index(unfinished[0])
            for part in filter(None, (pages[:culprit], [pages[culprit]], pages[culprit + 1 :])):
                self._read_together(part)
        else:
            for page in pages:
                self._read_together([page])

    def _folder(self, pages: Sequence[PiecePage]) -> Path:
        """The run's folder, named by all that decides its result, so that a finished run is used again."""
        digest = hashlib.sha256(repr(self._options(pages)).encode())
        for page in pages:
            digest.update(self.workdir.image(self.workdir.page(page.id)).tobytes())
        return (self.workdir.path / FOLDER / f"{pages[0].id}-{pages[-1].id}.{digest.hexdigest()[:8]}").absolute()

    def _options(self, pages: Sequence[PiecePage]) -> list[str]:
        # Else every indented system, such as a coda, starts a new movement.
        switches = ["indentations=false"]
        if any(staff.lines == 1 for page in pages for system in page.systems for staff in system.staves):
            switches.append("oneLineStaves=true")
        constants = [word for switch in switches for word in ("-constant", _SWITCH + switch)]
        return [*self.command, "-batch", "-export", *constants]

    def _run(self, pages: Sequence[PiecePage], folder: Path) -> str | None:
        """Run Audiveris on the pages. Returns how it failed, or None."""
        raise_if_cancelled()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        # Its book holds the pages' images.
        restrict_like(folder.parent, self.workdir.path / MANIFEST_NAME)
        source, command = folder / f"{_STEM}.tif", self._options(pages)
        if FLATPAK_ID in command:
            command.insert(command.index(FLATPAK_ID), f"--filesystem={folder}")
        timeout = self.seconds_a_page * len(pages)
        failure: str | None
        try:
            write_book(self.workdir, pages, source)
            finished = run_program([*command, "-output", folder, "--", source], timeout=timeout)
        except ProgramTimeoutError:
            failure = log = f"Audiveris did not finish within {timeout:g} s (--page-timeout allows more)"
        except (Cancelled, KeyboardInterrupt):
            shutil.rmtree(folder, ignore_errors=True)
            raise
        else:
            failure = f"Audiveris {finished.ending}" if finished.exit_code else None
            log = finished.stdout + finished.stderr
        finally:
            source.unlink(missing_ok=True)
        write_atomically(folder / _LOG, log)
        remove_private_paths(folder, self.workdir.path)
        return failure


def _book_in(folder: Path) -> Book | None:
    for path in folder.rglob(f"{_STEM}.omr"):
        with suppress(InputError):
            return read_book(path)
    return None


def _movements(folder: Path, book: Book | None, pages: list[PiecePage]) -> list[Movement]:
    """Open and count the exported files, since Audiveris only logs a failure to export."""
    paths = [path for path in folder.rglob(f"{_STEM}*") if path.suffix in (".mxl", ".xml")]
    paths.sort(key=lambda path: [int(number) for number in re.findall(r"\d+", path.name)])
    if not paths or (len(paths) != len(book.movements) if book else len(pages) > 1):
        raise InputError(f"{folder}: its MusicXML is missing")
    movements = []
    for index, path in enumerate(paths):
        root = read_score_xml(path)
        read_musicxml(root, str(path))
        systems = [(pages[system.sheet - 1], system) for system in book.movements[index]] if book else []
        movements.append(Movement(root, list(dict.fromkeys(page for page, _ in systems)) or pages, systems))
    return movements
