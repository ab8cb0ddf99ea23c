"""Proofreading a finished plan as it is built. Nothing that goes wrong here keeps the score from being written."""

from pathlib import Path
from textwrap import shorten

from scorewright.core.errors import ScorewrightError
from scorewright.core.plan.compile import Compiled
from scorewright.core.ranges import name_bars
from scorewright.core.score.marks import Mark
from scorewright.core.score.model import Direction
from scorewright.ingest.manifest import MANIFEST_NAME
from scorewright.ingest.workdir import Workdir
from scorewright.pipeline.proofreading.checked import Counts, check_compiled
from scorewright.pipeline.proofreading.findings import remarks_in

# Longer, it would crowd the music.
MAX_DOUBT_LENGTH = 140


def last_check(plan_path: Path, compiled: Compiled, mark_doubts: bool) -> tuple[Counts, list[str]]:
    """The counts of bars, and remarks. With `mark_doubts`, the open findings are put in the score."""
    score, why = compiled.score, "the plan lies in no working directory, so there are no pages"
    if (plan_path.parent / MANIFEST_NAME).is_file():
        try:
            checked = check_compiled(Workdir.open(plan_path.parent), plan_path, compiled)
        except ScorewrightError as error:
            why = str(error)
        else:
            for case in checked.open_cases if mark_doubts else ():
                if case.may_be_dismissed:
                    doubt = Mark("doubt", shorten(case.reason, MAX_DOUBT_LENGTH, placeholder="…"))
                    score.bars[case.bar - 1].staves[case.staff].directions.insert(0, Direction(0, doubt))
            doubted = checked.doubted_bars
            hint = [f"doubted, {name_bars(doubted)}: `verify` says why, and `review` shows it"] * bool(doubted)
            return checked.counts, hint + checked.why_unchecked
    count = len({bar for bar, _ in remarks_in(score, "doubt")})
    return Counts(confirmed=0, doubted=count, unchecked=len(score.bars) - count), [f"not verified: {why}"]
