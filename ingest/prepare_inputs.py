"""From input files to the list of pages wanted, by their headers alone and before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.ranges import parse_ranges
from scorewright.ingest.limits import MAX_PAGES
from scorewright.ingest.manifest import Manifest, Page, Source
from scorewright.ingest.prepare_workers import WorkerLostError, Workers, describe_failure
from scorewright.ingest.sources.files import PasswordError, portable_name


@dataclass
class Inputs:
    manifest: Manifest
    # The name of each copy in the working directory -> the user's file.
    files: dict[str, Path]
    notes: list[str]


def read_inputs(paths: list[Path], page_range: str | None, password: str | None, workers: Workers) -> Inputs:
    """A file that cannot be read, among others that can, holds its place as one damaged page."""
    sources, problems = _inspect(paths, password, workers)
    if len(problems) == len(paths):
        raise InputError(problems[0], list(problems.values())[1:10])
    sheets = [(index, number + 1) for index, source in enumerate(sources) for number in range(source.page_count or 1)]
    if page_range:
        try:
            sheets = [sheets[number - 1] for number in parse_ranges(page_range, len(sheets), "pages")]
        except UsageError as error:
            raise UsageError(f"{paths[0]}: {error}") from error
    if len(sheets) > MAX_PAGES:
        raise InputError(f"{paths[0]}: {len(sheets)} pages are over the limit of {MAX_PAGES}; choose some with --pages")

    inputs = Inputs(Manifest([], []), {}, [])
    copies: dict[str, Source] = {}
    # Phones export a photo as both HEIC and JPEG.
    stems: dict[Path, Source] = {}
    for index in dict.fromkeys(index for index, _ in sheets):
        source = sources[index]
        if twin := copies.get(source.sha256):
            inputs.notes.append(f"{source.name} is the same file as {twin.name}, so its music is here twice.")
        elif twin := stems.get(paths[index].with_suffix("")):
            inputs.notes.append(f"{source.name} and {twin.name} are both here; check that they are different pages.")
        stems[paths[index].with_suffix("")] = source
        name = Path(source.name)
        source.original = f"originals/{len(inputs.manifest.sources) + 1:04}{name.suffix.lower()[:8]}"
        inputs.manifest.sources.append(source)
        if index not in problems:
            copies[source.sha256] = source
            inputs.files[source.original] = paths[index]
    for sheet, (index, number) in enumerate(sheets, 1):
        page = Page(str(sheet), sources[index].name, sources[index].original, number)
        if index in problems:
            page.state, page.problem = "damaged", problems[index]
        inputs.manifest.pages.append(page)
    return inputs


def _inspect(paths: list[Path], password: str | None, workers: Workers) -> tuple[list[Source], dict[int, str]]:
    calls = [(path, password) for path in paths]
    outcomes = dict(workers.run("scorewright.ingest.sources.decode:inspect_source", calls))
    sources, problems = [], {}
    for index, path in enumerate(paths):
        try:
            sources.append(outcomes[index].result())
        except PasswordError:
            raise
        except (InputError, WorkerLostError, RuntimeError) as error:
            problems[index] = describe_failure(str(path), error)
            sources.append(Source(portable_name(path), "", "", "image", page_count=0))
    return sources, problems
