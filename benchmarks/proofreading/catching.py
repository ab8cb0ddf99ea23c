"""Plants slips in right plans, and counts those that `verify` flags."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.cases import Only, find_cases
from benchmarks.proofreading.slips import MARK_SLIPS, NOTE_SLIPS, WIDE_SLIPS, plant_in_marks, plant_in_notes
from benchmarks.work_folder import work_folder
from scorewright.core.errors import InputError
from scorewright.core.score.model import Score
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.verify.evidence.gather import gather_evidence
from scorewright.omr.verify.evidence.written import Place
from scorewright.omr.verify.proofread import Proof, proofread
from scorewright.pipeline.api import import_score, prepare
from scorewright.pipeline.inputs.plans import open_plan

OUTCOMES = ("flagged", "unchecked", "passed")


def outcome(proof: Proof, place: Place, kind: str) -> str:
    own = [each for each in proof.disputes if each.kind == kind]
    # Of like bars in a row, any may be named.
    if any(kind == "bars" or (each.staff == place[1] and place[0] in (each.bar, *each.later_bars)) for each in own):
        return "flagged"
    return "unchecked" if place in proof.unchecked else "passed"


def trials(work: Path, dice: random.Random) -> Iterator[tuple[str, Place, Proof, str]]:
    """Each slip's name and place, the proof, and the kind of finding that is wanted."""

    def check(score: Score) -> Proof:
        evidence = gather_evidence(Workdir.open(work), range(1, len(score.bars) + 1))
        return proofread(score, evidence.piece, evidence.printed)

    for plant, kind in ((plant_in_notes, "notes"), (plant_in_marks, "marks")):
        planted = plant(score := open_plan(work)[2].score, dice)
        proof = check(score)
        yield from ((name, place, proof, kind) for place, name in planted.items())
    for slip, kind in WIDE_SLIPS.items():
        if place := slip(score := open_plan(work)[2].score, dice):
            yield slip.__name__, place, check(score), kind


def right_plans(folders: Sequence[Path], only: Sequence[str], parent: Path) -> Iterator[Path]:
    """A working directory for each case that has a truth, with that truth as its plan."""
    truths = [(case, case.truth) for case in find_cases(folders, only) if case.truth]
    if not truths:
        raise InputError("no case has a truth.musicxml")
    for case, truth in truths:
        work = parent / case.name
        prepare(case.inputs, output_dir=work)
        import_score(truth, output_path=work / "plan.json")
        yield work


def slips(folders: list[Path], /, *, only: Only = (), rounds: int = 6) -> None:
    """Count the planted slips that `verify` catches, and the right bars that it flags.

    Each round plants a slip in the notes of one staff-bar in eight, then in their marks, then one wrong key, clef or
    bar at a time. A slip is flagged only by a finding of its own kind.

    Args:
        folders: Cases, or folders of cases.
        only: Take the cases whose name or book holds one of these texts.
        rounds: Each has its own seed.
    """
    counts: Counter[tuple[str, str]] = Counter()
    with work_folder() as folder:
        for work in right_plans(folders, only, folder):
            for seed in range(rounds):
                for name, place, proof, kind in trials(work, random.Random(seed)):
                    counts[name, outcome(proof, place, kind)] += 1
    for name in (*(slip.__name__ for slip in (*NOTE_SLIPS, *WIDE_SLIPS, *MARK_SLIPS)), "right notes", "right marks"):
        if total := sum(counts[name, each] for each in OUTCOMES):
            shares = ", ".join(f"{counts[name, each] / total:.1%} {each}" for each in OUTCOMES)
            print(f"{name.replace('_', ' ')}: of {total}, {shares}")
