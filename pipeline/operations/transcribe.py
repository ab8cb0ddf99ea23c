"""Pages in, a score out, with no agent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

from scorewright.core.errors import MissingProgramError, ProgramError, UsageError
from scorewright.core.shell import shell_command
from scorewright.editor.edits.gate import Output
from scorewright.ingest.preparing.originals import OccupiedError
from scorewright.ingest.preparing.prepare import is_workdir
from scorewright.ingest.records.manifest import read_manifest
from scorewright.pipeline.account.gathering import account_of
from scorewright.pipeline.account.subject import open_plan_subject
from scorewright.pipeline.operations.draft import Drafted, describe_draft
from scorewright.pipeline.operations.prepare import PreparedPages, prepare
from scorewright.pipeline.results import text_of
from scorewright.pipeline.steps.building import build_score, claim_score, describe_size
from scorewright.pipeline.steps.drafting import PAGE_TIMEOUT_S, EngineName, StoredDraft, store_draft


@dataclass(kw_only=True)
class Transcribed(Drafted):
    output_path: Path
    note_count: int
    # What the plan has and the MSCZ, opened again, does not. Each is a finding or a remark too.
    dropped: list[str] = field(default_factory=list)
    layout: str = ""

    def text(self) -> str:
        """This text is for a musician, who goes on in MuseScore."""
        head = f"{self.output_path}: {describe_size(self.bars, len(self.staves), self.note_count)}"
        lines = [head, f"Pages and plan: {self.workdir}", self.layout, *self.page_lines(), *self.musicians_lines()]
        return text_of(*lines, self.numbering_hint, *self.last_lines(), self.next and f"Next: {self.next}")


def transcribe(
    input_path: list[Path],
    *,
    output_path: Path | None = None,
    engine: EngineName = "builtin",
    workdir: Path | None = None,
    instruments: str | None = None,
    pages: str | None = None,
    password: str | None = None,
    audiveris: str | None = None,
    page_timeout: float = PAGE_TIMEOUT_S,
    force: bool = False,
    musescore: str | None = None,
) -> Transcribed:
    """Turn pages into a score with no agent, and say which bars deserve a look.

    Args:
        input_path: Files in reading order, a folder of them, or a working directory.
        output_path: A .mscz, .musicxml or .mxl file. By default NAME.mscz in the current folder.
        engine: builtin reads exported PDFs exactly, and scans with some errors. audiveris must be installed.
        workdir: For the pages and the draft plan. By default beside the output, as its NAME-work.
        instruments: One for each part from the top, where the page names none: "flute, piano".
        pages: Only these, in this order, counted through all the files: 1-3,7.
        password: Of a locked PDF; never stored.
        audiveris: Its path or command, if it is not in a usual place.
        page_timeout: The seconds that Audiveris may take for a page.
        force: Replace a file that is not ours; the old one is kept.
        musescore: Its path or command, if it is not in a usual place.
    """
    if not input_path:
        raise UsageError("there is no input; name a PDF, or pictures of pages")
    target = output_path or Path(f"{input_path[0].resolve().stem}.mscz")
    output = claim_score(target, force=force, inputs=input_path)

    def draft_in(folder: Path | None) -> StoredDraft:
        return store_draft(input_path, folder, engine, instruments, pages, password, audiveris, page_timeout)

    if workdir or is_workdir(input_path[0].expanduser()):
        return _built(draft_in(workdir), output, musescore)
    return _built(_draft_beside(target, draft_in), output, musescore)


def score_transcribe(
    input_path: list[Path],
    *,
    output_dir: Path | None = None,
    mode: Literal["agent", "auto", "omr"] = "agent",
    pages: str | None = None,
    password: str | None = None,
    turn: str | None = None,
    audiveris: str | None = None,
    musescore: str | None = None,
) -> PreparedPages | Transcribed:
    """Start a transcription: clean the pages and find their systems, staves and bars. A rerun resumes.

    Args:
        input_path: PDF, PNG, JPEG, TIFF, WebP or HEIC files in reading order, a folder of them, or a working directory.
        output_dir: The working directory; by default NAME-work in the current folder.
        mode: agent (default): you read the pages. auto: the built-in reader does, and builds an MSCZ in the working
            directory. omr: the same with Audiveris.
        pages: Only these, in this order, counted through all the files: 1-3,7.
        password: Of a locked PDF; never stored.
        turn: All the pages that came out upside down, to be turned over: 2,5 or none.
        audiveris: Its path or command, if it is not in a usual place.
        musescore: The same for MuseScore.
    """
    if mode == "agent" or turn:
        prepared = prepare(input_path, output_dir=output_dir, pages=pages, password=password, turn=turn)
        if mode == "agent":
            return prepared
    engine: EngineName = "audiveris" if mode == "omr" else "builtin"
    stored = store_draft(input_path, output_dir, engine, None, pages, password, audiveris if mode == "omr" else None)
    output = claim_score(_new_score_in(stored.workdir), force=False, inputs=input_path)
    return _built(stored, output, musescore, is_for_agent=True)


def _new_score_in(workdir: Path) -> Path:
    """The caller did not choose the name, so no file of that name is replaced."""
    stem = Path(read_manifest(workdir).sources[0].name).stem
    return next(path for name in _numbered(stem) if not (path := workdir / f"{name}.mscz").exists())


def _numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name}-{number}" for number in count(1))


def _draft_beside(target: Path, draft_in: Callable[[Path], StoredDraft]) -> StoredDraft:
    """Draft into the first of NAME-work, NAME-work-2... that nobody has worked on."""
    names, notes = _numbered(f"{target.stem}-work"), []
    while True:
        folder = target.with_name(next(names))
        if folder.exists() and not is_workdir(folder):
            continue
        try:
            drafted = draft_in(folder)
        except OccupiedError:
            notes.append(f"{folder} has been worked on, and is left as it is.")
        else:
            drafted.notes += notes
            return drafted


def _built(stored: StoredDraft, output: Output, musescore: str | None, is_for_agent: bool = False) -> Transcribed:
    subject = open_plan_subject(stored.workdir)
    try:
        made, account = build_score(subject, output, allow_issues=True, mark_doubts=True, musescore=musescore)
    except (MissingProgramError, ProgramError) as error:
        drafted = describe_draft(stored, account_of(subject))
        said = [*drafted.page_lines(), *drafted.musicians_lines()]
        raise type(error)(str(error), [*error.details, f"The draft is in {stored.workdir}.", *said]) from None
    result = Transcribed(
        **vars(describe_draft(stored, account)),
        output_path=output.path,
        note_count=account.score.note_count,
        dropped=made.dropped,
        layout=made.layout_note,
    )
    result.notes += output.notes
    if result.status == "pass":
        result.next = ""
    elif not is_for_agent:
        review = shell_command("pipeline", "review", output.path)
        result.next = f"`{review}` shows each bar beside the page, also after you have mended the score in MuseScore."
    return result
