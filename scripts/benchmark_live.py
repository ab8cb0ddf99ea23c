"""How quick live edits are in a headless MuseScore 3: `python scripts/benchmark_live.py`. Exits 1 past the target."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from scorewright.editor.live.session import session_for
from scorewright.pipeline.operations.create_score import create_score
from scorewright.pipeline.operations.live import close_score, editor_command, open_score

RUNS, TARGET_MS = 30, 50
SCORE = {"measures": 32, "parts": [{"name": name, "instrument_id": name.lower()} for name in ("Flute", "Piano")]}
NOTE = {"voice": 0, "pitch": 67, "duration": {"numerator": 1, "denominator": 4}}


def median_ms(what: str, edit: Callable[[int], None]) -> float:
    times = []
    for bar in range(1, RUNS + 1):
        start = time.perf_counter()
        edit(bar)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {RUNS}")
    return statistics.median(times)


def measure(score: Path) -> float:
    def command(route: str, action: str, params: dict[str, object]) -> None:
        answer = editor_command(action, params, input_path=score)
        assert (answer.route, answer.result["changed"]) == (route, True), answer

    with session_for(score) as session:
        assert session
        native = median_ms(
            f"a native edit with its read-back (target {TARGET_MS} ms)",
            lambda bar: session.client.request("addNote", NOTE | {"staff": 0, "measure": bar}),
        )
    median_ms(
        "the whole native command, with saves and history",
        lambda bar: command("native", "addNote", NOTE | {"staff": 1, "measure": bar}),
    )
    median_ms(
        "the whole command through the file",
        lambda bar: command("file", "addArticulation", {"staff": 0, "measure": bar, "type": "accent"}),
    )
    return native


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        score = Path(folder, "benchmark.mscz")
        create_score(SCORE, output_path=score)
        open_score(score, headless=True)
        try:
            return int(measure(score) >= TARGET_MS)
        finally:
            close_score(score)


if __name__ == "__main__":
    sys.exit(main())
