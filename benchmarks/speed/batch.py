"""How `batch` grows with the size of a library."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from benchmarks.speed.meter import DEMO_PDF, in_new_process, peak_megabytes, report_figure, timed
from benchmarks.work_folder import work_folder
from scorewright.pipeline.operations.batch import batch as run_batch

Format = Literal["mscz", "musicxml", "mxl"]
# Of the time a score, and of the memory.
MAX_GROWTH = 1.1


class Cost(NamedTuple):
    clock_s: float
    processor_s: float
    own_mb: float
    largest_child_mb: float
    rerun_s: float


def batch(*sources: Path, scores: tuple[int, int] = (10, 100), format: Format = "mscz", jobs: int = 1) -> bool:
    """Measure the time and memory of `batch` on a small library and a large one.

    Args:
        sources: The PDFs that the libraries repeat; by default the demo's song of one page.
        scores: The sizes of the two libraries.
        format: Of the scores to write.
        jobs: How many scores `batch` works on at once.
    """
    few, many = scores
    job = (sources or (DEMO_PDF,), format, jobs)
    # The small library is done over and over beside the large one, since a shared machine's speed drifts.
    with ThreadPoolExecutor(1) as beside:
        pending = beside.submit(_cost_of, many, *job)
        repeats = [_cost_of(few, *job) for _ in range(max(1, many // few))]
        small, large = Cost(*map(fmean, zip(*repeats, strict=True))), pending.result()
    for count, cost in ((few, small), (many, large)):
        print(
            f"{count:4} scores: {cost.clock_s:.1f} s, {cost.processor_s:.1f} s of processor time; "
            f"{cost.own_mb:.0f} MB, largest child {cost.largest_child_mb:.0f} MB; a rerun {cost.rerun_s:.2f} s"
        )
    # The clock also counts what else the machine is doing, so it decides nothing.
    within = [
        report_figure("ratio of processor time", large.processor_s / small.processor_s, MAX_GROWTH * many / few),
        report_figure("ratio of its own memory", large.own_mb / small.own_mb, MAX_GROWTH),
        report_figure("ratio of a child's memory", large.largest_child_mb / small.largest_child_mb, MAX_GROWTH),
    ]
    return all(within)


def _cost_of(count: int, sources: tuple[Path, ...], format: Format, jobs: int) -> Cost:
    with work_folder() as folder:
        (library := folder / "library").mkdir()
        for number, source in zip(range(count), cycle(sources)):
            shutil.copy(source, library / f"{number}{source.suffix}")
        return in_new_process(_measure, library, count, format, jobs)


def _measure(library: Path, count: int, format: Format, jobs: int) -> Cost:
    """The first imports are left out. They would flatter the ratio by weighing on the small library."""

    def run(expected: int) -> None:
        result = run_batch(library, output_dir=library.with_suffix(".out"), format=format, jobs=jobs)
        assert all(entry.score_file for entry in result.scores), result
        assert result.worked_on == expected, result

    first = timed(lambda: run(expected=count))
    own, child = peak_megabytes(), peak_megabytes(of_children=True)
    return Cost(first.clock, first.processor, own, child, timed(lambda: run(expected=0)).clock)
