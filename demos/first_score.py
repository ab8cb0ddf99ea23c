"""The main job on one bundled page, with no agent: `python demos/first_score.py OUT` leaves OUT/score.mscz."""

import sys
from pathlib import Path

from scorewright.pipeline.cli import main

PAGE = Path(__file__).parent / "first_score" / "lamplight.pdf"


def run(out: Path) -> int:
    command = ["transcribe", str(PAGE), "-o", str(out / "score.mscz")]
    print("\n$ pipeline", *command, flush=True)
    return main(command)


if __name__ == "__main__":
    sys.exit(run(Path(sys.argv[1] if len(sys.argv) > 1 else "out/demo")))
