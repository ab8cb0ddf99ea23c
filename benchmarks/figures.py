"""Rerun every figure that needs no agent.

    python benchmarks/figures.py CASES... --scorer accuracy.py [--only reading verifying speed] [--keep FOLDER]

Each of CASES is a folder of cases, and a case is a folder with its pages, input*, and their truth.musicxml, as
benchmarks/engrave_cases.py makes them.
The scorer is the corpus's own: `SCORER TRUTH RESULT --json` prints notes, pitch,
bars, marks, truth_notes and the wrong bars. Needs the figures extra, and MuseScore.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from scorewright.core.ranges import parse_ranges

SCRIPTS = Path(__file__).parent
PIPELINE = Path(sys.executable).with_name("pipeline")
SPEED_BENCHMARKS = ("benchmark", "benchmark_prepare", "benchmark_reader", "benchmark_live", "benchmark_batch")
SHARES = ("notes", "pitch", "bars", "marks")


def output_of(*command):
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def measure_case(case, scorer, folder):
    """Counts that add up over cases. Shares are weighted by the truth's notes."""
    score, truth = folder / f"{case.name}.mscz", case / "truth.musicxml"
    result = output_of(PIPELINE, "transcribe", *sorted(case.glob("input*")), "-o", score, "--json")
    figures = output_of(sys.executable, scorer, truth, score, "--json")
    plan = Path(result["workdir"], "plan.json")
    output_of(PIPELINE, "build", plan, "-o", score.with_suffix(".musicxml"), "--json")
    distance = output_of(sys.executable, "-m", "musicdiff", "-o", "omrned", "--", score.with_suffix(".musicxml"), truth)
    doubted = set(parse_ranges(result["doubtful_bars"], result["bars"], "bar") if result["doubtful_bars"] else ())
    wrong = {place["bar"] for place in figures["wrong"]}
    return Counter(
        {share: figures[share] * figures["truth_notes"] for share in SHARES},
        weight=figures["truth_notes"],
        edits=int(distance["OMR-ED"]),
        symbols=int(distance["numSymbolsInGroundTruth"]) + int(distance["numSymbolsInPredicted"]),
        wrong=len(wrong),
        doubted=len(doubted),
        wrong_and_doubted=len(wrong & doubted),
    )


def described(counts):
    shares = ", ".join(f"{share} {counts[share] / counts['weight']:.4f}" for share in SHARES)
    doubts = f"{counts['wrong']} wrong bars, {counts['doubted']} doubted, {counts['wrong_and_doubted']} both"
    return f"{counts['weight']} notes: {shares}, OMR-NED {counts['edits'] / counts['symbols']:.3f}; {doubts}"


def measure_reading(cases, scorer, folder):
    total = Counter()
    for case in cases:
        counts = measure_case(case, scorer, folder)
        total.update(counts)
        print(f"{case.name}: {described(counts)}", flush=True)
    print(f"All {len(cases)}: {described(total)}", flush=True)


def run_benchmark(name, *arguments):
    print(f"\n== {name}", flush=True)
    return subprocess.run([sys.executable, SCRIPTS / f"{name}.py", *arguments], check=False).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", metavar="CASES", nargs="+", type=Path)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=(parts := ("reading", "verifying", "speed")), default=parts)
    parser.add_argument("--keep", type=Path, help="a new folder for the scores and working directories")
    options = parser.parse_args()
    statuses = []
    with tempfile.TemporaryDirectory() as scratch:
        for cases_folder in options.sets:
            cases = sorted(truth.parent for truth in cases_folder.glob("*/truth.musicxml"))
            if not cases:
                parser.error(f"{cases_folder} holds no case")
            if "reading" in options.only:
                print(f"\n== Reading {cases_folder}", flush=True)
                (folder := Path(options.keep or scratch, cases_folder.name)).mkdir(parents=True, exist_ok=True)
                measure_reading(cases, options.scorer, folder)
            if "verifying" in options.only:
                statuses.append(run_benchmark("benchmark_verify", *cases))
    if "speed" in options.only:
        statuses += map(run_benchmark, SPEED_BENCHMARKS)
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
