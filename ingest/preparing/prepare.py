"""Making a working directory from input files, or going on with one that exists."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.progress import uninterrupted
from scorewright.core.ranges import parse_ranges
from scorewright.core.storage.documents import read_document_file
from scorewright.core.storage.files import HIDDEN_FOLDER, hidden_folder, scratch_folder
from scorewright.core.verbose import verbose_folder
from scorewright.core.workers import Workers, page_workers
from scorewright.ingest.preparing.inputs import Inputs, read_inputs
from scorewright.ingest.preparing.originals import OccupiedError, store_with_copies
from scorewright.ingest.preparing.pending import PAGE_MODULE, manifest_lock, prepare_pending, remember_password
from scorewright.ingest.records.draft_record import discard_draft, holds_own_plan
from scorewright.ingest.records.manifest import MANIFEST_NAME, Manifest, Page, read_manifest, write_manifest
from scorewright.ingest.records.own_files import changed_files, foreign_files
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.sources.files import list_inputs

# Made from the inputs alone, so they can be made again.
_DERIVED_FOLDERS = ("originals", "pages", "views", "audiveris", "symbols")
# Later commands write these without asking. Each is known by a key, with its value if that is fixed.
_RECORDS = {
    "draft.json": ("format", "scorewright-draft"),
    "dismissed.json": ("format", "scorewright-dismissed"),
    "corrections.json": ("corrections", None),
}

# Names the pages whose PDF draws music.
Probe = Callable[[Workdir, Workers], set[str]]


@dataclass
class Prepared:
    workdir: Workdir
    # What the user should know about the run as a whole.
    notes: list[str] = field(default_factory=list)
    # The ids that the probe gave.
    drawn_music: set[str] = field(default_factory=set)
    # Whether other pages were there before.
    has_replaced: bool = False


def prepare_workdir(
    paths: list[Path],
    folder: Path | None = None,
    page_range: str | None = None,
    password: str | None = None,
    turn: str | None = None,
    probe: Probe | None = None,
) -> Prepared:
    """Prepare the pages of `paths` in `folder`. Given a working directory as its input, go on with that."""
    try:
        with page_workers() as workers:
            run = _Run(workers, password, turn, probe)
            if len(paths) == 1 and is_workdir(given := paths[0].expanduser()):
                if page_range or (folder and folder.expanduser().resolve() != given.resolve()):
                    raise UsageError(
                        f"{given} is a working directory; give it alone to go on, or give its source files"
                    )
                return run.finish(given, read_manifest(given), {})
            files, ignored = list_inputs(paths)
            inputs = read_inputs(files, page_range, password, workers)
            workers.preload(len(inputs.manifest.pages), PAGE_MODULE)
            folder = (folder or default_folder(paths[0])).expanduser()
            prepared = run.start(folder, inputs, keep_without_music=bool(page_range))
    except OSError as error:
        where = error.filename or folder or paths[0]
        raise InputError(
            f"{where}: {error.strerror or error}; check the path, its permissions and free space"
        ) from error
    if ignored := [path for path in ignored if not is_workdir(path)]:
        names = ", ".join(path.name for path in ignored[:5]) + (" and more" if len(ignored) > 5 else "")
        prepared.notes.append(f"Not page files, so left out: {names}.")
    prepared.notes += inputs.notes
    return prepared


@dataclass
class _Run:
    workers: Workers
    password: str | None
    turn: str | None
    probe: Probe | None

    def start(self, folder: Path, inputs: Inputs, *, keep_without_music: bool) -> Prepared:
        if not (folder / MANIFEST_NAME).exists():
            _check_free(folder)
            with _removed_on_refusal(folder):
                _make_folder(folder, inputs)
                prepared = self._fill(folder, inputs, keep_without_music)
            found = _users_work(folder)
            prepared.notes += [f"{name} was here before these pages; check that it is theirs." for name in found]
            return prepared
        earlier = read_manifest(folder)
        if _continues(earlier, inputs.manifest):
            return self._fill(folder, inputs, keep_without_music=True)
        _check_replaceable(folder, earlier, inputs)
        # The earlier pages stay until the new ones are known to be usable.
        with scratch_folder(hidden_folder(folder), "new-") as staging:
            prepared = self._fill(staging, inputs, keep_without_music)
            with manifest_lock(folder), uninterrupted():
                _check_replaceable(folder, read_manifest(folder), inputs)
                discard_draft(folder)
                _remove_derived(folder)
                for name in (*_DERIVED_FOLDERS, MANIFEST_NAME):
                    if (staging / name).exists():
                        (staging / name).replace(folder / name)
        note = f"These pages replace the earlier ones of {earlier.sources[0].name}."
        return Prepared(Workdir(folder, prepared.workdir.manifest), [note], prepared.drawn_music, has_replaced=True)

    def finish(self, folder: Path, manifest: Manifest, files: dict[str, Path]) -> Prepared:
        """Prepare what is pending, what was damaged, and what has lost its files."""
        remember_password(manifest, self.password)
        with manifest_lock(folder):
            earlier = read_manifest(folder)
            if not files:
                # Another process may have added pages since it was read.
                manifest = earlier
            manifest = _with_earlier_pages(manifest, earlier, folder, self._turned(manifest))
            store_with_copies(folder, manifest, earlier, files, self.password, self.workers)
            ready = {page.number for page in manifest.pages if page.state == "ready"}
            notes = self._remove_files(folder, [page for page in earlier.pages if page.number not in ready])
        pending = [page for page in manifest.pages if page.state == "pending"]
        workdir = Workdir(folder, prepare_pending(folder, manifest, pending))
        if verbose_folder():
            from scorewright.ingest.preparing.overlays import draw_prepared

            draw_prepared(workdir)
        drawn_music = self.probe(workdir, self.workers) if self.probe else set()
        _keep_drawn_music(workdir, drawn_music)
        return Prepared(workdir, notes, drawn_music)

    def _remove_files(self, folder: Path, pages: list[Page]) -> list[str]:
        """Delete the files of pages that are to be prepared again. One that somebody changed stays, with a note."""
        changed = {name for page in pages for name in changed_files(folder, page)}
        for name in {name for page in pages for name in page.files} - changed:
            (folder / name).unlink(missing_ok=True)
        return [f"{name} was changed, so it is kept; its page is made anew." for name in sorted(changed)]

    def _turned(self, manifest: Manifest) -> set[int] | None:
        """The numbers of the source pages to turn, or None to leave them as they are."""
        if self.turn is None:
            return None
        return set() if self.turn == "none" else set(parse_ranges(self.turn, manifest.pages[-1].number, "turn"))

    def _fill(self, folder: Path, inputs: Inputs, keep_without_music: bool) -> Prepared:
        with manifest_lock(folder):
            # First, so that a run which is cut short while copying leaves a folder known to be ours.
            if not (folder / MANIFEST_NAME).exists():
                write_manifest(folder, inputs.manifest)
        prepared = self.finish(folder, inputs.manifest, inputs.files)
        _check_usable(prepared.workdir, keep_without_music)
        return prepared


def _keep_drawn_music(workdir: Workdir, drawn_music: set[str]) -> None:
    """Mark a page as unreadable, and not as text or blank, if its PDF draws music."""
    if overlooked := {page.id for page in workdir.pages if page.kind in ("text", "blank")} & drawn_music:
        with manifest_lock(workdir.path):
            workdir.manifest = read_manifest(workdir.path)
            for page in workdir.pages:
                page.kind = "unreadable" if page.id in overlooked else page.kind
            write_manifest(workdir.path, workdir.manifest)


def _users_work(folder: Path) -> list[str]:
    """The files that somebody wrote for these pages, and which therefore forbid replacing them."""
    names = ["plan.json"] if holds_own_plan(folder) else []
    if (folder / "corrections.json").exists():
        names.append("corrections.json")
    return names


def is_workdir(path: Path) -> bool:
    return (path / MANIFEST_NAME).is_file() and (path / "originals").is_dir()


def default_folder(first: Path) -> Path:
    return Path(f"{first.expanduser().resolve().stem or 'score'}-work")


def _source_pages(manifest: Manifest) -> list[tuple[str, int]]:
    digests = {source.original: source.sha256 for source in manifest.sources}
    return list({page.number: (digests[page.original], page.source_page) for page in manifest.pages}.values())


def _continues(earlier: Manifest, new: Manifest) -> bool:
    """Whether the new pages are the earlier ones, with any others after them: then no bar changes its number."""
    before = _source_pages(earlier)
    return _source_pages(new)[: len(before)] == before


def _with_earlier_pages(new: Manifest, earlier: Manifest, folder: Path, turned: set[int] | None) -> Manifest:
    """Keep each source page that is ready, the right way up, and still has its files; the rest become pending."""
    by_number: dict[int, list[Page]] = {}
    for page in earlier.pages:
        by_number.setdefault(page.number, []).append(page)
    # A copy keeps its name, which an earlier release may have given another ending.
    copies = {now.original: old.original for old, now in zip(earlier.sources, new.sources, strict=False)}
    pages = []
    for number, page in {page.number: page for page in new.pages}.items():
        done, original = by_number.get(number, [page]), copies.get(page.original, page.original)
        turn = done[0].turned if turned is None else number in turned
        whole = all(old.state == "ready" and all((folder / name).exists() for name in old.files) for old in done)
        if whole and turn == done[0].turned:
            pages += done
        elif new.source_of(page).page_count == 0:
            pages.append(replace(page, original=original))
        else:
            pages.append(Page(str(number), done[0].source, original, page.source_page, turned=turn))
    return Manifest(earlier.sources + new.sources[len(earlier.sources) :], pages)


def _check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; the output of `prepare` is a folder")
    for name in (MANIFEST_NAME, *_DERIVED_FOLDERS, *_RECORDS):
        if os.path.lexists(folder / name) and not _is_own_record(folder / name):
            raise UsageError(f"{folder / name} exists and is not Scorewright's; choose another output folder")


def _is_own_record(path: Path) -> bool:
    if path.name not in _RECORDS:
        return False
    key, value = _RECORDS[path.name]
    try:
        record = read_document_file(path)
    except InputError:
        return False
    return "version" in record and key in record and value in (None, record[key])


def _make_folder(folder: Path, inputs: Inputs) -> None:
    """Make the folder, closed to whoever cannot read an input. An existing one keeps its permissions."""
    mode = 0o777
    for path in inputs.files.values():
        for readable, access in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if not path.stat().st_mode & readable:
                mode &= ~access
    folder.mkdir(mode, parents=True, exist_ok=True)


def _check_replaceable(folder: Path, earlier: Manifest, inputs: Inputs) -> None:
    if work := _users_work(folder):
        raise OccupiedError(
            f"{folder} holds {' and '.join(work)} for other pages, from {earlier.sources[0].name}; "
            f"choose another output folder for {inputs.manifest.sources[0].name}, or reorder these pages with `correct`"
        )
    for path in inputs.files.values():
        if any(path.resolve().is_relative_to(folder.resolve() / name) for name in _DERIVED_FOLDERS):
            raise OccupiedError(f"{path} lies in {folder}, whose pages would be replaced; choose another output folder")
    if foreign := foreign_files(folder, earlier):
        raise OccupiedError(
            f"{foreign[0]} was added or changed by somebody, and would go with the earlier pages; "
            "move it away, or choose another output folder",
            [str(path) for path in foreign[1:10]],
        )


def _check_usable(workdir: Workdir, keep_without_music: bool) -> None:
    """Refuse input with no music. An unreadable page counts as music, since it can be viewed by region."""
    pages = workdir.pages
    if workdir.pending or any(page.kind in ("music", "unreadable") for page in pages):
        return
    damaged = [page.problem for page in pages if page.problem]
    if keep_without_music and len(damaged) < len(pages):
        return
    if damaged:
        raise InputError(damaged[0], damaged[1:10])
    name = workdir.manifest.name
    if all(page.kind == "blank" for page in pages):
        what = "the page is blank" if len(pages) == 1 else f"all {len(pages)} pages are blank"
        raise InputError(f"{name}: {what}; check that it is the right file, and that the printed side was scanned")
    raise InputError(f"{name}: no music found, only text or pictures; to keep it all the same, add --pages 1-")


def _remove_derived(folder: Path) -> None:
    for name in _DERIVED_FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)


@contextmanager
def _removed_on_refusal(folder: Path) -> Iterator[None]:
    """A refused input leaves nothing behind. An interrupted run keeps what it has done."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    had_hidden = (folder / HIDDEN_FOLDER).exists()
    try:
        yield
    except (InputError, UsageError):
        _remove_derived(folder)
        (folder / MANIFEST_NAME).unlink(missing_ok=True)
        if not had_hidden:
            shutil.rmtree(folder / HIDDEN_FOLDER, ignore_errors=True)
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise
