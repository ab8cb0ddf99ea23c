"""Making a score file from a plan."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.memory import without_collection
from scorewright.core.plan.store import plan_file
from scorewright.pipeline.account.subject import Subject, open_plan_subject
from scorewright.pipeline.results import Accounted, text_of
from scorewright.pipeline.steps.building import build_score, claim_score, describe_size


@dataclass(kw_only=True)
class Built(Accounted):
    output_path: Path
    bars: int
    staves: int
    notes: int
    # What the plan has and the MSCZ, opened again, does not. Each is a finding or a remark too.
    dropped: list[str] = field(default_factory=list)
    layout: str = ""
    # What runs past the last barline, and how it is drawn. It needs no review.
    open_ends: list[str] = field(default_factory=list)
    # Where the file is kept that `force` replaced.
    replaced: list[str] = field(default_factory=list)

    def text(self) -> str:
        summary = f"{self.output_path}: {describe_size(self.bars, self.staves, self.notes)}"
        left_open = f"open at the end: {'; '.join(self.open_ends)}" if self.open_ends else ""
        return text_of(summary, *self.replaced, *self.lines(), left_open, self.layout, self.counts)


@without_collection()
def build(
    input_path: Path,
    *,
    output_path: Path | None = None,
    allow_issues: bool = False,
    force: bool = False,
    musescore: str | None = None,
) -> Built:
    """Compile a plan. An MSCZ is opened again and compared with the plan, and whatever MuseScore dropped is listed.

    Args:
        input_path: A plan, or its working directory.
        output_path: A .mscz, .musicxml or .mxl file. By default an .mscz beside the plan.
        allow_issues: Build even with errors or unwritten bars; those rest, and are marked in the score.
        force: Replace a file that is not ours; the old one is kept.
        musescore: MuseScore's path or command.
    """
    target = output_path or plan_file(input_path).with_name(f"{_stem(input_path)}.mscz")
    return _built(open_plan_subject(input_path), target, allow_issues, False, force, musescore)


@without_collection()
def finalize(
    score_path: Path,
    *,
    output_dir: Path,
    allow_issues: bool = False,
    mark_doubts: bool = False,
    force: bool = False,
    musescore: str | None = None,
) -> Built:
    """Build the finished plan as an MSCZ named after its title.

    Args:
        score_path: A plan, or its working directory.
        output_dir: The folder for the MSCZ.
        allow_issues: Build even with errors or unwritten bars; those rest, and are marked in the score.
        mark_doubts: Write the open findings of `verify` over their bars. Accepting one removes it.
        force: Replace a file that is not ours; the old one is kept.
        musescore: MuseScore's path or command.
    """
    subject = open_plan_subject(score_path)
    title = "-".join(re.findall(r"\w+", subject.plan.title))[:60]
    target = output_dir / f"{title or _stem(score_path)}.mscz"
    return _built(subject, target, allow_issues, mark_doubts, force, musescore)


def _built(
    subject: Subject, target: Path, allow_issues: bool, mark_doubts: bool, force: bool, musescore: str | None
) -> Built:
    output = claim_score(target, force=force, inputs=[subject.path])
    made, account = build_score(
        subject, output, allow_issues=allow_issues, mark_doubts=mark_doubts, musescore=musescore
    )
    score, summary = subject.compiled.score, account.summary()
    # Rests stand where bars were not written, so a score never awaits an agent.
    if summary.status == "awaiting_agent":
        summary.status = "needs_review"
    return Built(
        **vars(summary),
        output_path=target,
        bars=len(score.bars),
        staves=score.staff_count,
        notes=score.note_count,
        dropped=made.dropped,
        layout=made.layout_note,
        open_ends=subject.compiled.open_ends,
        replaced=output.notes,
    )


def _stem(input_path: Path) -> str:
    stem = plan_file(input_path).stem
    return "score" if stem == "plan" else stem
