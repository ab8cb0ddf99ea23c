"""Preparing a working directory's pending pages in parallel, and recording each as it is done."""

import time
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from scorewright.core.errors import InputError
from scorewright.core.progress import report_progress
from scorewright.core.storage.files import hidden_folder
from scorewright.core.workers import WorkerError, describe_failure, page_workers
from scorewright.ingest.records.manifest import Manifest, Page, Source, read_manifest, write_manifest
from scorewright.ingest.sources.files import PasswordError

PAGE_MODULE = "scorewright.ingest.preparing.page"
# What an interruption can lose. A long book's manifest is saved less often, so that saving stays a small share.
SAVE_EVERY_SECONDS = 2.0
SAVE_SHARE = 0.02

# By the file's digest. Kept in memory only, so that a server's later calls can open the file too.
_passwords: dict[str, str] = {}


def remember_password(manifest: Manifest, password: str | None) -> None:
    if password:
        _passwords.update({source.sha256: password for source in manifest.sources if source.needs_password})


def password_of(source: Source) -> str | None:
    return _passwords.get(source.sha256)


def manifest_lock(folder: Path) -> AbstractContextManager[object]:
    return FileLock(hidden_folder(folder) / "manifest.lock")


def prepare_pending(folder: Path, manifest: Manifest, pages: list[Page]) -> Manifest:
    """Prepare `pages`, and return the manifest as it then stands on disk."""
    sources = {source.original: source for source in manifest.sources}
    calls = []
    for page in pages:
        source = sources[page.original]
        if source.needs_password and source.sha256 not in _passwords:
            raise PasswordError(
                f"{page.origin} is not prepared yet and needs the password; run `prepare` on {folder} with --password"
            )
        calls.append((folder.absolute(), source, page, _passwords.get(source.sha256)))

    unsaved: dict[str, list[Page]] = {}
    next_save = time.monotonic() + SAVE_EVERY_SECONDS
    report_progress(0, len(pages), "preparing pages")
    try:
        with page_workers() as pool:
            outcomes = pool.run(f"{PAGE_MODULE}:prepare_source_page", calls)
            for done, (index, outcome) in enumerate(outcomes, 1):
                unsaved[pages[index].id] = _pages_of(outcome, pages[index])
                report_progress(done, len(pages), pages[index].origin)
                if (now := time.monotonic()) > next_save:
                    manifest, unsaved = _record(folder, manifest, unsaved), {}
                    next_save = now + max(SAVE_EVERY_SECONDS, (time.monotonic() - now) / SAVE_SHARE)
    finally:
        manifest = _record(folder, manifest, unsaved)
    return manifest


def _pages_of(outcome: Future[list[Page]], page: Page) -> list[Page]:
    try:
        return outcome.result()
    except PasswordError:
        raise
    except (InputError, WorkerError) as error:
        return [replace(page, state="damaged", problem=describe_failure(page.origin, error))]


def _record(folder: Path, manifest: Manifest, done: dict[str, list[Page]]) -> Manifest:
    """Merge into the manifest on disk, to which another process may have added pages meanwhile."""
    with manifest_lock(folder):
        current = read_manifest(folder)
        if current.sources[: len(manifest.sources)] != manifest.sources:
            raise InputError(f"{folder} was prepared from other pages while this ran; try again")
        current.pages = [
            new for old in current.pages for new in (done.get(old.id, [old]) if old.state == "pending" else [old])
        ]
        if done:
            write_manifest(folder, current)
    return current
