"""The steps that an agent takes on one bundled page: `python demos/agent_steps.py OUT` leaves OUT/score.mscz.

An agent would read the bar pictures and write the patch. Here the patch is a stored one, first_score/plan.json,
from which the page was engraved.
"""

import sys
from pathlib import Path

from scorewright.pipeline.cli import main

MATERIAL = Path(__file__).parent / "first_score"


def run(out: Path) -> int:
    work = out / "work"
    steps = [
        ["prepare", MATERIAL / "lamplight.pdf", "-o", work],
        ["view", work, "--bars", "1-4"],
        ["patch", work, MATERIAL / "plan.json"],
        ["build", work, "-o", out / "score.mscz"],
    ]
    for step in steps:
        print("\n$ pipeline", *step, flush=True)
        if exit_code := main([str(word) for word in step]):
            return exit_code
    return 0


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1] if len(sys.argv) > 1 else "out/agent")))
