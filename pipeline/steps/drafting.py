"""Having a reader write the draft plan of a working directory."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.verbose import stage, verbose_folder
from scorewright.core.workers import page_workers
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.preparing.prepare import default_folder, is_workdir
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.audiveris.locate import find_audiveris
from scorewright.omr.drafts.builtin import read_pages
from scorewright.omr.drafts.drafting import Draft, Engine, make_draft, refuse_own_plan
from scorewright.omr.pages.corrected_symbols import not_followed
from scorewright.pipeline.inputs.plans import open_plan
from scorewright.pipeline.steps.preparing import prepare_pages

EngineName = Literal["builtin", "audiveris"]

PAGE_TIMEOUT_S = 300.0
MAX_PAGES_LISTED = 12


@dataclass
class StoredDraft:
    workdir: Path
    engine: EngineName
    draft: Draft
    notes: list[str]


@stage("drafting")
def store_draft(
    input_path: list[Path],
    output_dir: Path | None,
    engine: EngineName,
    instruments: str | None = None,
    pages: str | None = None,
    password: str | None = None,
    audiveris: str | None = None,
    page_timeout: float = PAGE_TIMEOUT_S,
) -> StoredDraft:
    reader, names = _engine(engine, audiveris, page_timeout), instrument_names(instruments)
    for path in input_path[:1]:
        refuse_own_plan((output_dir or (path if is_workdir(path.expanduser()) else default_folder(path))).expanduser())
    with page_workers() as workers:
        workers.import_while_waiting("scorewright.omr.assemble.piece", "scorewright.omr.verify.proofread")
        prepared = prepare_pages(input_path, output_dir, pages, password)
        workdir = prepared.workdir
        made = make_draft(workdir, reader, names)
    if not made.is_stored:
        raise _refusal(workdir, engine, made.unread)
    if verbose_folder():
        from scorewright.omr.pages.overlays import draw_bars

        draw_bars(workdir, open_plan(workdir.path)[2].score)
    scanned = made.scanned if engine == "builtin" else None
    ignored = [
        f'The reader cannot follow the correction "{correction.said}"; mend those bars with `patch`.'
        for correction in not_followed(workdir.path, read_piece(workdir.path).pages, scanned)
    ]
    return StoredDraft(workdir.path.absolute(), engine, made, [*prepared.notes, *ignored])


def _engine(name: EngineName, audiveris: str | None, page_timeout: float) -> Engine:
    if name == "builtin":
        if audiveris:
            raise UsageError("--audiveris says where it is; to use it, add --engine audiveris")
        return Engine(name, read_pages)
    from scorewright.omr.audiveris.read import read_with_audiveris

    if not 0 < page_timeout <= 86_400:
        raise UsageError(f"--page-timeout is {page_timeout:g}; give the seconds for one page, at most a day's")
    read = partial(read_with_audiveris, command=find_audiveris(audiveris), seconds_a_page=page_timeout)
    return Engine(name, read)


def instrument_names(text: str | None) -> list[str]:
    """The catalogue's names, so that an unknown one is refused before the slow work starts."""
    names = [name.strip() for name in text.split(",")] if text else []
    return [name and find_instrument(name).name for name in names]


def _refusal(workdir: Workdir, engine: EngineName, unread: dict[str, str]) -> Exception:
    name = workdir.manifest.name
    agent = "have an agent read it (`prepare`, then `guide`)"
    if not unread:
        return InputError(f"{name}: the chosen pages hold no music; choose others")
    details = [f"page {page_id}: {why}" for page_id, why in unread.items()][:MAX_PAGES_LISTED]
    return (ProgramError if engine == "audiveris" else InputError)(f"{name}: no page could be read; {agent}", details)
