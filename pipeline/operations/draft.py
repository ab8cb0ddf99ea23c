"""Pages in, a draft plan out, with no agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.findings import Finding, describe
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.ranges import format_ranges
from scorewright.ingest.numbering import read_piece
from scorewright.ingest.piece import name_pages
from scorewright.ingest.prepare import default_folder, is_workdir, prepare_workdir
from scorewright.ingest.workdir import Workdir
from scorewright.omr.audiveris.locate import find_audiveris
from scorewright.omr.builtin import pages_with_drawn_music, read_pages
from scorewright.omr.drafting import Draft, Engine, make_draft, refuse_own_plan
from scorewright.pipeline.doubtful import doubtful_bars
from scorewright.pipeline.operations.prepare import by_reason, skipped_pages
from scorewright.pipeline.operations.results import Result
from scorewright.pipeline.plans import describe_staves, open_plan

EngineName = Literal["builtin", "audiveris"]

PAGE_TIMEOUT_S = 300.0
# Of each kind; the rest are in the working directory.
MAX_LISTED = 12


@dataclass(kw_only=True)
class Drafted(Result):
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
    doubtful_bars: str = ""
    doubts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # What was not understood, besides the doubts.
    findings: list[Finding] = field(default_factory=list)
    # How many more doubts, problems and findings there are.
    unlisted: int = 0
    notes: list[str] = field(default_factory=list)
    next: str = ""

    def text(self) -> str:
        head = f"{self.workdir}: a draft of {self.bars} bars; staves {', '.join(self.staves)}"
        return "\n".join([head] * bool(self.bars) + self.remarks())

    def remarks(self) -> list[str]:
        lines = [f"NOT READ, page {pages}: {reason}" for pages, reason in self.unread.items()]
        lines += [f"NOT WRITTEN: bars {self.remaining} of {self.bars}"] * bool(self.remaining)
        lines += [f"Skipped page {pages}: {reason}" for pages, reason in self.skipped.items()]
        lines += [f"Read from a picture, so proofread it: page {self.scanned}"] * bool(self.scanned)
        if assumed := ", ".join(self.assumed_instruments.values()):
            lines.append(f"Assumed, as no name says so: {assumed}; --instruments sets them")
        lines += [f"Doubtful bars: {self.doubtful_bars}"] * bool(self.doubtful_bars)
        lines += [f"  {line}" for line in (*self.problems, *self.doubts)]
        lines += [f"Check {finding.message}" for finding in self.findings]
        lines += [f"and {self.unlisted} more, in `review-create` and draft.json"] * bool(self.unlisted)
        return [*lines, *self.notes, *[f"Next: {self.next}"] * bool(self.next)]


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
    reader, names = _engine(engine, audiveris, page_timeout), _instrument_names(instruments)
    for path in input_path[:1]:
        refuse_own_plan((output_dir or (path if is_workdir(path.expanduser()) else default_folder(path))).expanduser())
    prepared = prepare_workdir(input_path, output_dir, pages, password, probe=pages_with_drawn_music)
    workdir = prepared.workdir
    made = make_draft(workdir, reader, names)
    if not made.is_stored:
        raise _refusal(workdir, engine, made.unread)
    return _report(workdir.path.absolute(), engine, made, prepared.notes)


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
    details = [f"page {page_id}: {why}" for page_id, why in unread.items()][:MAX_LISTED]
    return (ProgramError if engine == "audiveris" else InputError)(f"{name}: no page could be read; {agent}", details)


def _report(folder: Path, engine: EngineName, made: Draft, notes: Sequence[str]) -> Drafted:
    piece, (path, _, compiled) = read_piece(folder), open_plan(folder)
    doubtful = doubtful_bars(path, compiled)
    doubts = [f"bar {bar.bar}, {doubt}" for bar in doubtful for doubt in bar.doubts]
    problems = describe(compiled.problems)
    said = "\n".join(doubts)
    findings = [finding for finding in made.findings if not (finding.bar and finding.detail in said)]
    needs_review = made.unread or made.scanned or doubtful or problems or findings or made.notes or made.assumed
    steps = [f"`review-create {folder}` (review_create) pictures the doubtful bars"] * bool(doubtful)
    steps += [f"proofread with `view {folder} --bars 1-4 --compare` (score_view)"] * bool(made.scanned)
    if compiled.unwritten:
        steps.append(f"an agent writes the other bars with `view {folder} --next` (score_view) and `patch`")
    elif unread := [page for page in piece.pages if page.id in made.unread]:
        steps.append(f"see page {name_pages(unread)} with `view` (score_view)")
    return Drafted(
        status="needs_review" if needs_review else "pass",
        workdir=folder,
        engine=engine,
        bars=len(compiled.score.bars),
        staves=describe_staves(compiled.score),
        unread=by_reason([(page, made.unread.get(page.id)) for page in piece.pages]),
        scanned=name_pages(page for page in piece.pages if page.id in made.scanned),
        remaining=format_ranges(compiled.unwritten),
        skipped=skipped_pages(piece),
        assumed_instruments=made.assumed,
        doubtful_bars=format_ranges(bar.bar for bar in doubtful),
        doubts=doubts[:MAX_LISTED],
        problems=problems[:MAX_LISTED],
        findings=findings[:MAX_LISTED],
        unlisted=sum(max(len(listed) - MAX_LISTED, 0) for listed in (doubts, set(compiled.problems), findings)),
        notes=[*notes, *made.notes],
        next="; ".join([*steps, f"{'then ' * bool(steps)}`build {folder}` (score_compile)."]),
    )
