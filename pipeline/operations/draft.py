"""Pages in, a draft plan out, with no agent."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.ranges import format_ranges
from scorewright.core.shell import shell_command
from scorewright.ingest.numbered.numbering import read_piece
from scorewright.ingest.numbered.piece import name_pages
from scorewright.ingest.preparing.prepare import default_folder, is_workdir
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.audiveris.locate import find_audiveris
from scorewright.omr.drafts.builtin import read_pages
from scorewright.omr.drafts.drafting import Draft, Engine, make_draft, refuse_own_plan
from scorewright.omr.pages.corrected_symbols import not_followed
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.gathering import account_of
from scorewright.pipeline.account.subject import open_plan_subject
from scorewright.pipeline.inputs.plans import describe_staves
from scorewright.pipeline.operations.prepare import by_reason, prepare_pages, skipped_pages
from scorewright.pipeline.results import Accounted

EngineName = Literal["builtin", "audiveris"]

PAGE_TIMEOUT_S = 300.0
MOST_PAGES_LISTED = 12


@dataclass(kw_only=True)
class Drafted(Accounted):
    """`unread` and `skipped` map lists of pages, such as `1-3,7`, to the reason."""

    workdir: Path
    engine: EngineName
    bars: int = 0
    # Staff id -> its instrument and opening clef.
    staves: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    # The pages that were recognised from their pictures, and so may have errors in any bar.
    scanned: str = ""
    # The bars of the unread pages.
    remaining: str = ""
    skipped: dict[str, str] = field(default_factory=dict)
    # Part id -> the instrument that was taken for want of a printed name.
    assumed_instruments: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    next: str = ""

    def text(self) -> str:
        head = f"{self.workdir}: a draft of {self.bars} bars; staves {', '.join(self.staves)}"
        lines = [head, *self.page_lines()]
        if self.remaining:
            lines.append(f"NOT WRITTEN: bars {self.remaining} of {self.bars}")
        return "\n".join([*lines, *self.lines(), *self.last_lines(), f"Next: {self.next}"])

    def last_lines(self) -> list[str]:
        hint = ["--instruments sets the instruments that were assumed."] if self.assumed_instruments else []
        return [*hint, *self.notes, self.counts]

    def page_lines(self) -> list[str]:
        return [f"Skipped page {pages}: {reason}" for pages, reason in self.skipped.items()]


@dataclass
class StoredDraft:
    workdir: Path
    engine: EngineName
    made: Draft
    notes: list[str]


def draft(
    input_path: list[Path],
    *,
    output_dir: Path | None = None,
    engine: EngineName = "builtin",
    instruments: str | None = None,
    pages: str | None = None,
    password: str | None = None,
    audiveris: str | None = None,
    page_timeout: float = PAGE_TIMEOUT_S,
) -> Drafted:
    """Have the pages read into the working directory's plan, to review and build. A changed plan is never replaced.

    Args:
        input_path: A working directory, or files of pages as for `prepare`.
        output_dir: The working directory; by default NAME-work in the current folder.
        engine: builtin reads exported PDFs exactly, and scans with some errors. audiveris must be installed.
        instruments: One for each part, or each staff, from the top, where the page names none: "flute, piano".
        pages: Only these, in this order, counted through all the files: 1-3,7.
        password: Of a locked PDF; never stored.
        audiveris: Its path or command, if it is not in a usual place.
        page_timeout: The seconds that Audiveris may take for a page.
    """
    stored = store_draft(input_path, output_dir, engine, instruments, pages, password, audiveris, page_timeout)
    return describe_draft(stored, account_of(open_plan_subject(stored.workdir)))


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
    reader, names = _engine(engine, audiveris, page_timeout), _instrument_names(instruments)
    for path in input_path[:1]:
        refuse_own_plan((output_dir or (path if is_workdir(path.expanduser()) else default_folder(path))).expanduser())
    prepared = prepare_pages(input_path, output_dir, pages, password)
    workdir = prepared.workdir
    made = make_draft(workdir, reader, names)
    if not made.is_stored:
        raise _refusal(workdir, engine, made.unread)
    scanned = made.scanned if engine == "builtin" else None
    ignored = [
        f'The reader cannot follow the correction "{correction.said}"; mend those bars with `patch`.'
        for correction in not_followed(workdir.path, read_piece(workdir.path).pages, scanned)
    ]
    return StoredDraft(workdir.path.absolute(), engine, made, [*prepared.notes, *ignored])


def omr_run(input_path: list[Path], *, output_dir: Path | None = None, executable: str | None = None) -> Drafted:
    """Have Audiveris, if it is installed, draft the plan. It can take minutes; asking again finds finished work.

    Args:
        input_path: A working directory, or files of pages.
        output_dir: The working directory.
        executable: Audiveris's path or command, if it is not in a usual place.
    """
    return draft(input_path, output_dir=output_dir, engine="audiveris", audiveris=executable)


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


def _instrument_names(text: str | None) -> list[str]:
    """Checked before the slow work starts."""
    names = [name.strip() for name in text.split(",")] if text else []
    return [name and find_instrument(name).name for name in names]


def _refusal(workdir: Workdir, engine: EngineName, unread: dict[str, str]) -> Exception:
    name = workdir.manifest.name
    agent = "have an agent read it (`prepare`, then `guide`)"
    if not unread:
        return InputError(f"{name}: the chosen pages hold no music; choose others")
    details = [f"page {page_id}: {why}" for page_id, why in unread.items()][:MOST_PAGES_LISTED]
    return (ProgramError if engine == "audiveris" else InputError)(f"{name}: no page could be read; {agent}", details)


def describe_draft(stored: StoredDraft, account: Account) -> Drafted:
    folder, made, compiled = stored.workdir, stored.made, account.subject.compiled
    piece, summary = read_piece(folder), account.summary()
    if summary.status == "awaiting_agent" or made.unread:
        summary.status = "needs_review"
    steps = []
    if summary.doubted:
        steps.append(f"`{shell_command('review-create', folder)}` (review_create) pictures the doubtful bars")
    if made.scanned:
        compare = shell_command("view", folder, "--bars", "1-4", "--compare")
        steps.append(f"proofread with `{compare}` (score_view), and accept what is right with `review-apply`")
    if compiled.unwritten:
        view = shell_command("view", folder, "--next")
        steps.append(f"an agent writes the other bars with `{view}` (score_view) and `patch`")
    elif unread := [page for page in piece.pages if page.id in made.unread]:
        steps.append(f"see page {name_pages(unread)} with `view` (score_view)")
    return Drafted(
        **vars(summary),
        workdir=folder,
        engine=stored.engine,
        bars=len(compiled.score.bars),
        staves=describe_staves(compiled.score),
        unread=by_reason([(page, made.unread.get(page.id)) for page in piece.pages]),
        scanned=name_pages(page for page in piece.pages if page.id in made.scanned),
        remaining=format_ranges(compiled.unwritten),
        skipped=skipped_pages(piece),
        assumed_instruments=made.assumed,
        notes=list(stored.notes),
        next="; ".join([*steps, f"{'then ' if steps else ''}`{shell_command('build', folder)}` (score_compile)."]),
    )
