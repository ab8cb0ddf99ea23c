"""Making a score file from a plan."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import MissingProgramError, PlanError, UsageError
from scorewright.core.files import write_atomically
from scorewright.core.findings import describe
from scorewright.core.memory import without_collection
from scorewright.core.musicxml.write import compress_musicxml, write_musicxml
from scorewright.core.plan.compile import Compiled
from scorewright.core.plan.store import plan_file
from scorewright.core.ranges import name_bars
from scorewright.core.score.marks import Mark
from scorewright.core.score.model import Direction, Score
from scorewright.editor.building.build import build_mscz
from scorewright.editor.locate import find_musescore
from scorewright.pipeline.operations.results import BarCounts, Result
from scorewright.pipeline.plans import doubts_in, open_plan
from scorewright.pipeline.verovio_preview import write_preview

SUFFIXES = (".mscz", ".musicxml", ".mxl", ".xml")


@dataclass(kw_only=True)
class Built(Result):
    output_path: Path
    bars: int
    staves: int
    notes: int
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    # What the plan has and the MSCZ, opened again, does not.
    dropped: list[str] = field(default_factory=list)
    layout: str = ""
    # What runs past the last barline, and how it is drawn. It needs no review.
    open_ends: list[str] = field(default_factory=list)

    def text(self) -> str:
        summary = f"{self.output_path}: {self.bars} bars, {self.staves} staves, {self.notes} notes"
        dropped = (f"MuseScore dropped or changed: {line}" for line in self.dropped)
        left_open = f"open at the end: {'; '.join(self.open_ends)}" * bool(self.open_ends)
        return "\n".join(filter(None, [summary, *self.problems, *self.doubts, *dropped, left_open, self.layout]))


@without_collection()
def build(
    input_path: Path, *, output_path: Path | None = None, allow_issues: bool = False, musescore: str | None = None
) -> Built:
    """Compile a plan. An MSCZ is opened again and compared with the plan, and whatever MuseScore dropped is listed.

    Args:
        input_path: A plan, or its working directory.
        output_path: A .mscz, .musicxml or .mxl file. By default an .mscz beside the plan.
        allow_issues: Build even with errors or unwritten bars; those rest, and are marked in the score.
        musescore: MuseScore's path or command.
    """
    target = output_path or plan_file(input_path).with_name(f"{_stem(input_path)}.mscz")
    check_target(target)
    path, _, compiled = open_plan(input_path)
    return _write(_buildable(path, compiled, allow_issues), compiled, target, musescore)


def _write(score: Score, compiled: Compiled, target: Path, musescore: str | None) -> Built:
    suffix = target.suffix.lower()
    built = Built(output_path=target, bars=len(score.bars), staves=score.staff_count, notes=score.note_count)
    built.problems, built.doubts = describe(compiled.problems), doubts_in(score)
    built.open_ends = compiled.open_ends
    if suffix == ".mscz":
        try:
            program = find_musescore(musescore)
        except MissingProgramError as error:
            raise _written_without_musescore(score, target, error) from None
        made = build_mscz(score, target, program)
        built.dropped, built.layout = made.dropped, made.layout_note
    else:
        xml = write_musicxml(score)
        write_atomically(target, compress_musicxml(xml) if suffix == ".mxl" else xml)
    built.status = "needs_review" if built.problems or built.doubts or built.dropped else "pass"
    return built


@dataclass(kw_only=True)
class Finalized(BarCounts, Built):
    remarks: list[str]

    def text(self) -> str:
        return "\n".join([super().text(), *self.remarks, self.counts])


@without_collection()
def finalize(
    score_path: Path,
    *,
    output_dir: Path,
    allow_issues: bool = False,
    mark_doubts: bool = False,
    musescore: str | None = None,
) -> Finalized:
    """Build the finished plan as an MSCZ named after its title, and count the bars that its pages confirm.

    Args:
        score_path: A plan, or its working directory.
        output_dir: The folder for the MSCZ.
        allow_issues: Build even with errors or unwritten bars; those rest, and are marked in the score.
        mark_doubts: Write the open findings of `verify` over their bars. The edit clear_doubts removes them.
        musescore: MuseScore's path or command.
    """
    from scorewright.pipeline.proofreading.last_check import last_check

    path, plan, compiled = open_plan(score_path)
    title = "-".join(re.findall(r"\w+", plan.title))[:60]
    target = output_dir / f"{title or _stem(score_path)}.mscz"
    check_target(target)
    score = _buildable(path, compiled, allow_issues)
    counts, remarks = last_check(path, compiled, mark_doubts)
    built = Finalized(**vars(_write(score, compiled, target, musescore)), **counts, remarks=remarks)
    built.status = "needs_review" if built.doubted else built.status
    return built


def check_target(target: Path) -> None:
    if target.suffix.lower() not in SUFFIXES or target.is_dir():
        raise UsageError(f"{target}: cannot be built; name a file that ends in .mscz, .musicxml or .mxl")


def _stem(input_path: Path) -> str:
    stem = plan_file(input_path).stem
    return "score" if stem == "plan" else stem


def _buildable(path: Path, compiled: Compiled, allow_issues: bool) -> Score:
    score, errors = compiled.score, compiled.errors
    # No bar can stand in for a part whose instrument is unknown.
    if errors and (not allow_issues or any(error.bar is None for error in errors)):
        count = f"{len(errors)} error{'s' * (len(errors) > 1)}"
        raise PlanError(f"{path}: has {count}; mend what is listed with `patch`", describe(compiled.problems))
    if not score.bars:
        raise PlanError(f"{path}: has no bars; write some with `patch`")
    if compiled.unwritten and not allow_issues:
        raise PlanError(
            f'{path}: {name_bars(set(compiled.unwritten))} not written yet; write them, set "bar_count" if the '
            "piece is shorter, or allow issues to build with rests there"
        )
    for bar in score.bars:
        if missing := [staff_bar for staff_bar in bar.staves if not staff_bar.known]:
            missing[0].directions.insert(0, Direction(0, Mark("doubt", "not transcribed")))
    return score


def _written_without_musescore(score: Score, target: Path, error: MissingProgramError) -> MissingProgramError:
    xml, beside = write_musicxml(score), target.with_suffix(".musicxml")
    # A file of that name that is not ours is likely the one that the plan was imported from.
    if beside.exists() and b"<software>Scorewright</software>" not in beside.read_bytes():
        beside = target.with_suffix(".built.musicxml")
    write_atomically(beside, xml)
    preview = write_preview(xml, target.with_suffix(".preview.html"), score.credits.get("title", target.stem))
    return MissingProgramError(
        f"{target}: an MSCZ needs MuseScore, so {beside} and {preview} were written instead. {error}"
    )
