"""Making a plan from a score file."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.findings import describe
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.from_score import plan_of
from scorewright.core.plan.schema import PlanBar
from scorewright.core.plan.store import PLAN_NAME, locked, plan_file, plan_from_document, write_plan_document
from scorewright.core.score.model import Score
from scorewright.editor.edits.gate import claim
from scorewright.editor.edits.passages.reading import read_with_whole_chords
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.mscx.document import settle
from scorewright.editor.mscx.file import KNOWN_VERSIONS, load_file
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.outputs.convert import read_as_imported
from scorewright.ingest.records.draft_record import holds_own_plan
from scorewright.pipeline.results import Result, text_of


@dataclass(kw_only=True)
class Imported(Result):
    plan_path: Path
    bars: int
    staves: list[str]
    # Positions, fonts and colours are never carried, and are not listed.
    not_carried: list[str]
    problems: list[str]
    # Where the plan that `force` replaced is kept.
    replaced: Path | None = None

    def text(self) -> str:
        head = f"{self.plan_path}: {self.bars} bars; staves {', '.join(self.staves)}"
        kept = f"the earlier plan is kept as {self.replaced}" if self.replaced else ""
        return text_of(head, *(f"not carried: {line}" for line in self.not_carried), *self.problems, kept)


def import_score(
    input_path: Path, *, output_path: Path | None = None, force: bool = False, musescore: str | None = None
) -> Imported:
    """Make a plan from MusicXML, MXL or MSCZ, and list what it could not carry.

    Args:
        input_path: The score.
        output_path: The plan (.json) or a working directory. By default NAME.plan.json beside the score.
        force: Replace a file that is not ours; the old one is kept.
        musescore: MuseScore's path or command, needed only for files from MuseScore 2.
    """
    target = plan_file(output_path) if output_path else input_path.with_suffix(".plan.json")
    if target.suffix.lower() != ".json":
        raise UsageError(f"{target}: a plan's name ends in .json; `build` makes scores from it")
    output = claim(target, force=force, inputs=[input_path], vouch=_is_untouched_draft)
    score, not_carried = _read(input_path, musescore)
    document = plan_of(score)
    plan, problems = plan_from_document(document, str(input_path))
    problems += compile_plan(plan).problems
    with locked(target), output.writing() as draft:
        write_plan_document(draft, document)
    return Imported(
        status="needs_review" if not_carried or problems else "pass",
        plan_path=target,
        bars=len(score.bars),
        staves=score.staff_ids,
        not_carried=not_carried,
        problems=describe(problems),
        replaced=output.kept,
    )


def _read(path: Path, musescore: str | None) -> tuple[Score, list[str]]:
    catch_up_with_editor(path)
    file = load_file(path, any_format=True)
    if file.root.tag != "museScore":
        return read_musicxml(file.root, str(path), PlanBar.model_fields)
    if file.version[0] < min(KNOWN_VERSIONS):
        file = read_as_imported(find_musescore(musescore), path)
    reading = read_with_whole_chords(file)
    for part in reading.score.parts:
        settle(reading.score, part)
    return reading.score, reading.losses.lines()


def _is_untouched_draft(plan: Path) -> bool:
    return plan.name == PLAN_NAME and not holds_own_plan(plan.parent)
