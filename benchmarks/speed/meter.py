"""Measures time and memory for the speed benchmarks. Unix only."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

T = TypeVar("T")

PIPELINE = (sys.executable, "-m", "scorewright.pipeline.cli")
DEMO_PDF = Path(__file__).parents[2] / "demos" / "first_score" / "lamplight.pdf"
_RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


class Seconds(NamedTuple):
    clock: float
    # Of this process and of the children that have ended.
    processor: float


def timed(action: Callable[[], object]) -> Seconds:
    clock, processor = time.perf_counter(), _processor_seconds()
    action()
    return Seconds(time.perf_counter() - clock, _processor_seconds() - processor)


def peak_megabytes(of_children: bool = False) -> float:
    """The most memory that this process has held, or the largest of its children."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF)
    return usage.ru_maxrss / _RSS_UNITS_PER_MB


def run_pipeline(*arguments: str | Path) -> None:
    subprocess.run([*PIPELINE, *arguments], stdout=subprocess.DEVNULL, check=True)


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    """Call a function where nothing is cached yet, and the peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report_times(name: str, seconds: Sequence[float], limit: float | None = None) -> bool:
    """Print the median and the slowest, and say whether the median is under the limit."""
    line = f"{name}: median {median(seconds):.3f} s, slowest {max(seconds):.3f} s, of {len(seconds)}"
    is_within = limit is None or median(seconds) < limit
    print(line if limit is None else f"{line} ({_against(limit, is_within)} s)", flush=True)
    return is_within


def report_figure(name: str, value: float, limit: float) -> bool:
    """Print a figure, and say whether it is within the limit."""
    print(f"{name}: {value:.2f} ({_against(limit, value <= limit)})", flush=True)
    return value <= limit


def _against(limit: float, is_within: bool) -> str:
    return f"limit {limit:g}" if is_within else f"OVER the limit of {limit:g}"


def _processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
