"""The time of live edits."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.speed.meter import report_times, timed
from benchmarks.work_folder import work_folder
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.live.session import session_for
from scorewright.pipeline.operations.create_score import create_score
from scorewright.pipeline.operations.live import close_score, editor_command, open_score

RUNS, NATIVE_LIMIT_S = 30, 0.05
SCORES = {"32 bars, 2 staves": (32, ["piano"]), "64 bars, 4 staves": (64, ["violin", "violin", "viola", "cello"])}
NOTE = {"voice": 0, "pitch": 67, "duration": {"numerator": 1, "denominator": 4}}


def live() -> bool:
    """Time edits in a running, headless MuseScore."""
    within = []
    for name, (bars, instruments) in SCORES.items():
        print(name)
        parts = [{"name": instrument.title(), "instrument_id": instrument} for instrument in instruments]
        with work_folder() as folder:
            score = folder / "benchmark.mscz"
            create_score({"measures": bars, "parts": parts}, output_path=score)
            open_score(score, headless=True)
            try:
                within.append(_measure(score))
            finally:
                close_score(score)
    return all(within)


def _measure(score: Path) -> bool:
    def command(route: str, action: str, params: dict[str, object]) -> None:
        answer = editor_command(action, params, input_path=score)
        assert (answer.route, answer.result["changed"]) == (route, True), answer

    with session_for(score) as session:
        assert session
        native = _in_each_bar(lambda bar: session.plugin.request("addNote", NOTE | {"staff": 0, "measure": bar}))
    whole = _in_each_bar(lambda bar: command("native", "addNote", NOTE | {"staff": 1, "measure": bar}))
    by_file = _in_each_bar(
        lambda bar: command("file", "addArticulation", {"staff": 0, "measure": bar, "type": "accent"})
    )
    assert len(read_score_xml(score).findall(".//Note")) == 2 * RUNS
    is_within = report_times("  a native edit with its read-back", native, NATIVE_LIMIT_S)
    report_times("  the whole native command, with saves and history", whole)
    report_times("  the whole command through the file", by_file)
    return is_within


def _in_each_bar(edit: Callable[[int], object]) -> list[float]:
    return [timed(partial(edit, bar)).clock for bar in range(1, RUNS + 1)]
