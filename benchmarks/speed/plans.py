"""How quick plans and passages are on 16,000 notes. Exits 1 if a target is missed."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import mcp

PARTS, BARS, RUNS = 20, 200, 7
PIPELINE = [sys.executable, "-m", "scorewright.pipeline.cli"]
# Run in a new process, so that nothing is remembered from an earlier run; starting Python is not counted.
_BUILD = """
import sys, time
from pathlib import Path
from scorewright.pipeline.operations.build import build
start = time.perf_counter()
built = build(Path(sys.argv[1]), output_path=Path(sys.argv[2]))
assert built.notes == 16000 and not built.findings
print(time.perf_counter() - start)
"""


def staff_bar(dice: random.Random) -> str:
    """Four notes with a slur and marks, hardly ever the same twice."""
    a, b, c, d = (dice.choice("CDEFGAB") + dice.choice(["", "", "", "#", "b"]) + dice.choice("45") for _ in range(4))
    return f"({a}/4.!{dice.choice(['p', 'mf', 'f'])} {b}/8) {c}/4!stacc {d}"


def large_plan(dice: random.Random) -> dict[str, Any]:
    ids = [f"vn{n}" for n in range(PARTS)]
    bars = [{"bar": n + 1, **{part: staff_bar(dice) for part in ids}} for n in range(BARS)]
    bars[0] |= {"time": "4/4", "key": 2}
    return {"parts": [{"id": part, "name": "Violin"} for part in ids], "bars": bars}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


async def patch_seconds(plan: Path, dice: random.Random) -> list[float]:
    """Four bars of every staff each time, from sending the request to having the answer."""
    times = []
    async with mcp.Client(mcp.StdioServerParameters(command=PIPELINE[0], args=[*PIPELINE[1:], "mcp"])) as client:
        for run in range(RUNS + 1):
            bars = [{"bar": 20 * run + n + 2, **{f"vn{p}": staff_bar(dice) for p in range(PARTS)}} for n in range(4)]
            start = time.perf_counter()
            reply = await client.call_tool("score_apply_patch", {"input_path": str(plan), "patch": {"bars": bars}})
            times.append(time.perf_counter() - start)
            assert reply.structured_content["status"] == "pass", reply
    return times


def write_seconds(plan: Path, dice: random.Random) -> list[float]:
    """Four bars of every staff each time, by the whole command."""
    score = plan.with_suffix(".mscz")
    subprocess.check_output([*PIPELINE, "build", plan, "-o", score])
    ids = ["violin", *(f"violin_{n + 2}" for n in range(PARTS - 1))]
    passages = ({"bars": [{part: staff_bar(dice) for part in ids} for _ in range(4)]} for _ in range(RUNS))
    commands = ([*PIPELINE, "write", score, json.dumps(passage), "--at", "100"] for passage in passages)
    return [seconds(partial(subprocess.check_output, command)) for command in commands]


def main() -> int:
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        plan.write_text(json.dumps(large_plan(dice)))
        build = [sys.executable, "-c", _BUILD, str(plan), str(plan.with_suffix(".musicxml"))]
        builds = [float(subprocess.check_output(build)) for _ in range(RUNS)]
        first_patch, *patches = anyio.run(patch_seconds, plan, dice)
        writes = write_seconds(plan, dice)
    helps = [seconds(lambda: subprocess.check_output([*PIPELINE, "--help"])) for _ in range(RUNS)]
    rows = [("check and write MusicXML", builds, 1.0), ("patch in the server", patches, 0.1), ("--help", helps, 0.3)]
    rows.append(("write four bars into the MSCZ", writes, 2.0))
    for name, times, target in rows:
        print(f"{name}: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s (target {target} s)")
    print(f"a server's first patch, which reads the whole plan: {first_patch:.3f} s")
    return int(any(statistics.median(times) >= target for _, times, target in rows))


if __name__ == "__main__":
    sys.exit(main())
