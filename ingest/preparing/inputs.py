"""Listing the wanted pages from the input files' headers, before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.ranges import parse_ranges
from scorewright.core.workers import WorkerError, Workers, describe_failure
from scorewright.ingest.records.manifest import Manifest, Page, Source
from scorewright.ingest.sources.files import PasswordError, portable_name
from scorewright.ingest.sources.limits import MAX_PAGES

_COPIED_AS_TIFF = (".bmp", ".gif", ".pbm", ".pgm", ".ppm", ".pnm", ".webp", ".heic", ".heif", ".hif", ".avif")


@dataclass
class Inputs:
    manifest: Manifest
    # The user's files that can be read, by their digests.
    files: dict[str, Path]
    notes: list[str]


def read_inputs(paths: list[Path], page_range: str | None, password: str | None, workers: Workers) -> Inputs:
    """A file that cannot be read, among others that can, holds its place as one damaged page."""
    sources, problems = _inspect(paths, password, workers)
    if len(problems) == len(paths):
        first, *others = (describe_failure(str(paths[index]), error) for index, error in problems.items())
        raise InputError(first, others[:9])
    wanted = [(index, number + 1) for index, source in enumerate(sources) for number in range(source.page_count or 1)]
    for place, (index, number) in enumerate(wanted, 1):
        if number == 1:
            sources[index].first_page = place
    if page_range:
        try:
            wanted = [wanted[number - 1] for number in parse_ranges(page_range, len(wanted), "pages")]
        except UsageError as error:
            raise UsageError(f"{paths[0]}: {error}") from error
    if len(wanted) > MAX_PAGES:
        raise InputError(f"{paths[0]}: {len(wanted)} pages are over the limit of {MAX_PAGES}; choose some with --pages")

    inputs = Inputs(Manifest([], []), {}, [])
    copies: dict[str, Source] = {}
    # Phones export a photo as both HEIC and JPEG.
    stems: dict[Path, Source] = {}
    for index in dict.fromkeys(index for index, _ in wanted):
        source = sources[index]
        if same := copies.get(source.sha256):
            inputs.notes.append(f"{source.name} is the same file as {same.name}, so its music is here twice.")
        elif same := stems.get(paths[index].with_suffix("")):
            inputs.notes.append(f"{source.name} and {same.name} are both here; check that they are different pages.")
        stems[paths[index].with_suffix("")] = source
        suffix = Path(source.name).suffix.lower()[:8]
        suffix = ".tif" if suffix in _COPIED_AS_TIFF else suffix
        source.original = f"originals/{len(inputs.manifest.sources) + 1:04}{suffix}"
        inputs.manifest.sources.append(source)
        if index not in problems:
            copies[source.sha256] = source
            inputs.files[source.sha256] = paths[index]
    for place, (index, number) in enumerate(wanted, 1):
        page = Page(str(place), sources[index].name, sources[index].original, number)
        if index in problems:
            page.state, page.problem = "damaged", problem_with(paths[index], problems[index])
        inputs.manifest.pages.append(page)
    return inputs


def problem_with(path: Path, error: Exception) -> str:
    """The error's message for the manifest, with the file's name in place of its path."""
    name = portable_name(path)
    message = describe_failure(name, error)
    return message.replace(str(path), name).replace(repr(str(path)), name)


def _inspect(paths: list[Path], password: str | None, workers: Workers) -> tuple[list[Source], dict[int, Exception]]:
    calls = [(path, password) for path in paths]
    outcomes = dict(workers.run("scorewright.ingest.preparing.decode:inspect_source", calls))
    sources: list[Source] = []
    problems: dict[int, Exception] = {}
    for index, path in enumerate(paths):
        try:
            sources.append(outcomes[index].result())
        except PasswordError:
            raise
        except (InputError, WorkerError) as error:
            problems[index] = error
            sources.append(Source(portable_name(path), "", "", "image", page_count=0))
    return sources, problems
