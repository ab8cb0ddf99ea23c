"""How `batch` grows with the size of a library: its time, its own memory, and that of the largest process it starts.

python benchmarks/speed/batch.py [PDF...] [--scores 10 100] [--format mscz] [--jobs 1]

The libraries repeat the PDFs given, by default the demo's song of one page. Unix only.
"""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import astuple, dataclass
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

SONG = Path(__file__).parents[2] / "demos" / "first_score" / "lamplight.pdf"
# Of the time a score, and of the memory.
MAX_GROWTH = 1.1
RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass
class Cost:
    clock_s: float
    processor_s: float
    own_mb: float
    largest_child_mb: float
    rerun_s: float


def measure(library: Path, format: str, jobs: int) -> Cost:
    """Leaves out the first imports, which would flatter the ratio by weighing on the small library."""
    from scorewright.pipeline.operations.batch import batch

    def run() -> int:
        result = batch(library, output_dir=library.with_suffix(".out"), format=format, jobs=jobs)
        if failed := [entry for entry in result.scores if not entry.score_file]:
            raise RuntimeError(f"{failed[0].source} gave no score: {failed[0].remarks}")
        return result.worked_on

    started, processor_before = time.perf_counter(), time.process_time()
    run()
    clock, processor = time.perf_counter() - started, time.process_time() - processor_before
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    started = time.perf_counter()
    if again := run():
        raise RuntimeError(f"a second run did {again} scores again")
    return Cost(
        clock,
        processor + children.ru_utime + children.ru_stime,
        own.ru_maxrss / RSS_UNITS_PER_MB,
        children.ru_maxrss / RSS_UNITS_PER_MB,
        time.perf_counter() - started,
    )


def cost_of(count: int, sources: list[Path], format: str, jobs: int) -> Cost:
    # A new process for each library, since a peak of memory cannot be reset.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        (library := Path(scratch) / "library").mkdir()
        for number, source in zip(range(count), cycle(sources)):
            shutil.copy(source, library / f"{number}{source.suffix}")
        return fresh.submit(measure, library, format, jobs).result()


def side_by_side(few: int, many: int, *job: object) -> tuple[Cost, Cost]:
    """The small library is done over and over beside the large one, since a shared machine's speed drifts."""
    with ThreadPoolExecutor(1) as beside:
        large = beside.submit(cost_of, many, *job)
        small = [astuple(cost_of(few, *job)) for _ in range(max(1, many // few))]
        return Cost(*map(fmean, zip(*small, strict=True))), large.result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path, default=[SONG])
    parser.add_argument("--scores", nargs=2, type=int, default=(10, 100))
    parser.add_argument("--format", choices=("mscz", "musicxml", "mxl"), default="mscz")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    small, large = side_by_side(*arguments.scores, arguments.sources, arguments.format, arguments.jobs)
    for count, cost in zip(arguments.scores, (small, large), strict=True):
        print(
            f"{count:4} scores: {cost.clock_s:.1f} s, {cost.processor_s:.1f} s of processor time; "
            f"{cost.own_mb:.0f} MB, largest child {cost.largest_child_mb:.0f} MB; a rerun {cost.rerun_s:.2f} s"
        )
    allowed = MAX_GROWTH * arguments.scores[1] / arguments.scores[0]
    clock, processor = large.clock_s / small.clock_s, large.processor_s / small.processor_s
    memory = max(large.own_mb / small.own_mb, large.largest_child_mb / small.largest_child_mb)
    print(f"{processor:.1f} times the processor time (at most {allowed:.0f}), and {clock:.1f} times by the clock")
    print(f"{memory:.2f} times the memory (at most {MAX_GROWTH})")
    # The clock also counts what else the machine is doing, so it decides nothing.
    return int(processor > allowed or memory > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
