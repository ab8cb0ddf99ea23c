"""The time of building, patching and writing in a large score."""

import json
import time
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import anyio
import mcp

from benchmarks.speed.meter import PIPELINE, in_new_process, report_times, run_pipeline, timed
from benchmarks.work_folder import work_folder
from scorewright.pipeline.operations.build import build

PARTS, BARS, RUNS = 20, 200, 7
NOTES = 4 * PARTS * BARS


def plans() -> bool:
    """Time a build, a patch and a write in a score of 16,000 notes, and `pipeline --help`."""
    dice = Random(1)
    with work_folder() as folder:
        plan = folder / "plan.json"
        plan.write_text(json.dumps(_large_plan(dice)))
        builds = [in_new_process(_build_seconds, plan) for _ in range(RUNS)]
        first_patch, *patches = anyio.run(_patch_seconds, plan, dice)
        writes = _write_seconds(plan, dice)
    helps = [timed(partial(run_pipeline, "--help")).clock for _ in range(RUNS)]
    within = [
        report_times("check and write MusicXML", builds, limit=1.0),
        report_times("a patch in the server", patches, limit=0.1),
        report_times("a server's first patch, which reads the whole plan", [first_patch]),
        report_times("write four bars into the MSCZ", writes, limit=2.0),
        report_times("--help", helps, limit=0.3),
    ]
    return all(within)


def _staff_bar(dice: Random) -> str:
    """Four notes with a slur and marks, hardly ever the same twice."""
    a, b, c, d = (dice.choice("CDEFGAB") + dice.choice(["", "", "", "#", "b"]) + dice.choice("45") for _ in range(4))
    return f"({a}/4.!{dice.choice(['p', 'mf', 'f'])} {b}/8) {c}/4!stacc {d}"


def _large_plan(dice: Random) -> dict[str, Any]:
    ids = [f"vn{n}" for n in range(PARTS)]
    bars: list[dict[str, object]] = [{"bar": n + 1, **{part: _staff_bar(dice) for part in ids}} for n in range(BARS)]
    bars[0] |= {"time": "4/4", "key": 2}
    return {"parts": [{"id": part, "name": "Violin"} for part in ids], "bars": bars}


def _build_seconds(plan: Path) -> float:
    def checked_build() -> None:
        built = build(plan, output_path=plan.with_suffix(".musicxml"))
        assert (built.notes, built.findings) == (NOTES, []), built

    return timed(checked_build).clock


async def _patch_seconds(plan: Path, dice: Random) -> list[float]:
    """Four bars of every staff each time, from sending the request to having the answer."""
    times = []
    async with mcp.Client(mcp.StdioServerParameters(command=PIPELINE[0], args=[*PIPELINE[1:], "mcp"])) as client:
        for run in range(RUNS + 1):
            bars = [{"bar": 20 * run + n + 2, **{f"vn{p}": _staff_bar(dice) for p in range(PARTS)}} for n in range(4)]
            start = time.perf_counter()
            reply = await client.call_tool("score_apply_patch", {"input_path": str(plan), "patch": {"bars": bars}})
            times.append(time.perf_counter() - start)
            assert reply.structured_content["status"] == "pass", reply
    return times


def _write_seconds(plan: Path, dice: Random) -> list[float]:
    """Four bars of every staff each time, by the whole command."""
    score = plan.with_suffix(".mscz")
    run_pipeline("build", plan, "-o", score)
    ids = ["violin", *(f"violin_{n + 2}" for n in range(PARTS - 1))]
    passages = ({"bars": [{part: _staff_bar(dice) for part in ids} for _ in range(4)]} for _ in range(RUNS))
    return [timed(partial(run_pipeline, "write", score, json.dumps(each), "--at", "100")).clock for each in passages]
