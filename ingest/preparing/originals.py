"""WORKDIR/originals: a copy of each input file's chosen pages, as private as the file itself."""

from dataclasses import replace
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.progress import uninterrupted
from scorewright.core.storage.files import hidden_folder, move_over, restrict_like, scratch_folder
from scorewright.core.workers import WorkerError, Workers
from scorewright.ingest.preparing.inputs import problem_with
from scorewright.ingest.records.manifest import MANIFEST_NAME, Manifest, Source, write_manifest
from scorewright.ingest.records.own_files import digest_of, is_own_copy


class OccupiedError(UsageError):
    """The folder holds what must not be replaced."""


def store_with_copies(
    folder: Path, manifest: Manifest, earlier: Manifest, files: dict[str, Path], password: str | None, workers: Workers
) -> None:
    """Write the manifest, after the copies that its pages need. `files` are the user's, by their digests.

    A copy is made again when pages are added, since a blank page stands in it for each that was left out.
    """
    due = [
        s for s in manifest.sources if s.sha256 in files and _needs_copy(folder, s, manifest, earlier, files[s.sha256])
    ]
    (folder / "originals").mkdir(exist_ok=True)
    with scratch_folder(hidden_folder(folder)) as scratch:
        copies = [Path(scratch, Path(source.original).name).absolute() for source in due]
        calls = [
            (files[source.sha256], source, _numbers(manifest, source), password, copy)
            for source, copy in zip(due, copies, strict=True)
        ]
        made: list[tuple[Source, Path]] = []
        for index, outcome in workers.run("scorewright.ingest.preparing.decode:copy_source", calls):
            source = due[index]
            try:
                outcome.result()
            except (InputError, WorkerError) as error:
                _mark_damaged(folder, manifest, source, files[source.sha256], error)
            else:
                _check_place(folder, source, copies[index])
                made.append((source, copies[index]))
        with uninterrupted():
            for source, copy in made:
                source.copy_digest = digest_of(copy)
                move_over(copy, folder / source.original, like=files[source.sha256])
                restrict_like(folder / MANIFEST_NAME, files[source.sha256])
            write_manifest(folder, manifest)


def _numbers(manifest: Manifest, source: Source) -> set[int]:
    return {page.source_page for page in manifest.pages if page.original == source.original}


def _needs_copy(folder: Path, source: Source, manifest: Manifest, earlier: Manifest, file: Path) -> bool:
    copy = folder / source.original
    if not copy.exists():
        return True
    if copy.samefile(file):
        return False
    if not source.copy_digest:
        return True
    return not _numbers(manifest, source) <= _numbers(earlier, source)


def _check_place(folder: Path, source: Source, copy: Path) -> None:
    place = folder / source.original
    if place.exists() and not (
        place.is_file() and (is_own_copy(folder, source) or digest_of(place) == digest_of(copy))
    ):
        raise OccupiedError(
            f"{place} is not the copy that Scorewright made of {source.name}, so it is not replaced; "
            "move it away, or choose another output folder"
        )


def _mark_damaged(folder: Path, manifest: Manifest, source: Source, file: Path, error: Exception) -> None:
    problem = problem_with(file, error)
    if (folder / source.original).exists():
        # The new pages would later be read from their blank stand-ins.
        raise InputError(problem) from error
    manifest.pages = [
        replace(page, state="damaged", problem=problem)
        if page.original == source.original and page.state == "pending"
        else page
        for page in manifest.pages
    ]
