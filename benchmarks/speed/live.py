"""How quick live edits are in a headless MuseScore 3: `python benchmarks/speed/live.py`. Exits 1 past the target."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.live.session import session_for
from scorewright.pipeline.operations.create_score import create_score
from scorewright.pipeline.operations.live import close_score, editor_command, open_score

RUNS, TARGET_MS = 30, 50
SCORES = {"32 bars, 2 staves": (32, ["piano"]), "64 bars, 4 staves": (64, ["violin", "violin", "viola", "cello"])}
NOTE = {"voice": 0, "pitch": 67, "duration": {"numerator": 1, "denominator": 4}}


def median_ms(what: str, edit: Callable[[int], None]) -> float:
    times = []
    for bar in range(1, RUNS + 1):
        start = time.perf_counter()
        edit(bar)
        times.append(1000 * (time.perf_counter() - start))
    print(f"  {what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {RUNS}")
    return statistics.median(times)


def measure(score: Path) -> float:
    def command(route: str, action: str, params: dict[str, object]) -> None:
        answer = editor_command(action, params, input_path=score)
        assert (answer.route, answer.result["changed"]) == (route, True), answer

    with session_for(score) as session:
        assert session
        native = median_ms(
            f"a native edit with its read-back (target {TARGET_MS} ms)",
            lambda bar: session.plugin.request("addNote", NOTE | {"staff": 0, "measure": bar}),
        )
    median_ms(
        "the whole native command, with saves and history",
        lambda bar: command("native", "addNote", NOTE | {"staff": 1, "measure": bar}),
    )
    median_ms(
        "the whole command through the file",
        lambda bar: command("file", "addArticulation", {"staff": 0, "measure": bar, "type": "accent"}),
    )
    assert len(read_score_xml(score).findall(".//Note")) == 2 * RUNS
    return native


def measure_on(name: str) -> float:
    print(name)
    bars, instruments = SCORES[name]
    parts = [{"name": instrument.title(), "instrument_id": instrument} for instrument in instruments]
    with tempfile.TemporaryDirectory() as folder:
        score = Path(folder, "benchmark.mscz")
        create_score({"measures": bars, "parts": parts}, output_path=score)
        open_score(score, headless=True)
        try:
            return measure(score)
        finally:
            close_score(score)


if __name__ == "__main__":
    medians = {name: measure_on(name) for name in SCORES}
    missed = [name for name, median in medians.items() if median >= TARGET_MS]
    sys.exit(f"over {TARGET_MS} ms on {'; '.join(missed)}" if missed else 0)
