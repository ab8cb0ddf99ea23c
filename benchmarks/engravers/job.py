"""What an engraver is asked for, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.process import run_program

TIMEOUT_S = 300


class GarbledError(Exception):
    """The page does not show the score that went in, so the score cannot serve as its truth."""


@dataclass(frozen=True)
class Look:
    font: str
    width_mm: float = 210
    height_mm: float = 297
    staff_space_mm: float = 1.75
    hide_empty_staves: bool = False
    multi_bar_rests: bool = False
    musescore_style: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Engraved:
    pdf: Path
    truth: Path
    producer: str
    # Where the page shows more or fewer marks than the truth holds: kind -> (in the truth, on the page).
    mark_differences: Mapping[str, tuple[int, int]]


def produce(output: Path, *command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Run a command that should write `output`, in that file's folder, and return what it printed."""
    finished = run_program(command, timeout=TIMEOUT_S, environment=environment, cwd=output.parent)
    if finished.exit_code or not output.is_file():
        last_words = " ".join(finished.stderr.split())[-160:]
        raise GarbledError(f"{command[0]} {finished.ending} making {output.name}: {last_words}")
    return finished.stdout + finished.stderr
