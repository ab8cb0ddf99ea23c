"""The time of proofreading again after a patch."""

from collections import defaultdict
from pathlib import Path

from benchmarks.proofreading.catching import right_plans
from benchmarks.speed.meter import report_times, run_pipeline, timed
from benchmarks.work_folder import work_folder
from scorewright.pipeline import api


def verify(folders: list[Path], /) -> None:
    """Time `verify` and a compare view after a patch, once the pages have been read.

    Args:
        folders: Cases, or folders of cases.
    """
    seconds = defaultdict(list)
    with work_folder() as folder:
        for work in right_plans(folders, (), folder):
            for name, taken in _timings(work).items():
                seconds[name].append(taken)
    for name, times in seconds.items():
        report_times(name, times)


def _timings(work: Path) -> dict[str, float]:
    api.verify(work)
    api.view(work, compare=True, bars=1, staves=1)
    api.patch(work, {"subtitle": "patched"})
    view_command = ("view", work, "--compare", "--bars", "2", "--staves", "1")
    return {
        "verify, in the server": timed(lambda: api.verify(work)).clock,
        "verify, as a command": timed(lambda: run_pipeline("verify", work)).clock,
        "a compare view, in the server": timed(lambda: api.view(work, compare=True, bars=2, staves=1)).clock,
        "a compare view, as a command": timed(lambda: run_pipeline(*view_command)).clock,
    }
