"""How many slips does `verify` catch, how many right bars does it flag, and how quick is it?

Usage: python benchmarks/verifying.py [--keep FOLDER] [--rounds N] CASE...

A case is a folder with its pages, input*, and their truth.musicxml, as benchmarks/engrave_cases.py makes them. Each
round plants a slip in the notes of one staff-bar in eight, then in their marks, then one wrong key, clef or bar at a
time. A slip is flagged only by a finding of its own kind.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.planted_slips import MARK_SLIPS, NOTE_SLIPS, WIDE_SLIPS, plant_in_marks, plant_in_notes
from scorewright.core.score.model import Score
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.verify.evidence.gather import gather_evidence
from scorewright.omr.verify.evidence.written import Place
from scorewright.omr.verify.proofread import Proof, proofread
from scorewright.pipeline.api import import_score, patch, prepare, verify, view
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


def seconds(action: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of the processor."""

    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    clock, processor = time.perf_counter(), used()
    action()
    return time.perf_counter() - clock, used() - processor


def timings(work: Path) -> dict[str, tuple[float, float]]:
    def command(*words: str) -> None:
        main = "from scorewright.pipeline.cli import main; main()"
        subprocess.run([sys.executable, "-c", main, words[0], work, *words[1:]], check=True, capture_output=True)

    verify(work)
    view(work, compare=True, bars=1, staves=1)
    patch(work, {"subtitle": f"patched at {time.time()}"})
    return {
        "verify again, in the server": seconds(lambda: verify(work)),
        "verify again, as a command": seconds(lambda: command("verify")),
        "a compare view, in the server": seconds(lambda: view(work, compare=True, bars=2, staves=1)),
        "a compare view, as a command": seconds(lambda: command("view", "--compare", "--bars", "2", "--staves", "1")),
    }


def main(cases: list[Path], folder: Path, rounds: int) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    times = []
    for case in cases:
        work = folder / case.name
        if not (work / "plan.json").exists():
            prepare(sorted(case.glob("input*")), output_dir=work)
            import_score(case / "truth.musicxml", output_path=work / "plan.json")
        for seed in range(rounds):
            counts.update(
                (name, outcome(proof, place, kind)) for name, place, proof, kind in trials(work, random.Random(seed))
            )
        times.append(timings(work))
    for name in (*(slip.__name__ for slip in (*NOTE_SLIPS, *WIDE_SLIPS, *MARK_SLIPS)), "right notes", "right marks"):
        if total := sum(counts[name, each] for each in OUTCOMES):
            shares = ", ".join(f"{counts[name, each] / total:.1%} {each}" for each in OUTCOMES)
            print(f"{name.replace('_', ' ')}: of {total}, {shares}")
    for name in times[0]:
        clock, processor = zip(*(each[name] for each in times), strict=True)
        print(
            f"{name}: median {median(clock):.2f} s, most {max(clock):.2f} s; "
            f"of the processor {median(processor):.2f} s, most {max(processor):.2f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the working directories, so that a rerun is quick")
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.cases, options.keep or Path(scratch), options.rounds)
