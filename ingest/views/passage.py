"""The part of one system that a request asks for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scorewright.ingest.numbered.piece import PieceBar, PiecePage, PieceSystem
from scorewright.ingest.views.opening import Sign


@dataclass(frozen=True)
class StaffLabel:
    # The staves of the full score that it carries, or its place in the system where that is not known.
    numbers: tuple[int, ...]
    # The part's name, and the staff's id in the plan if that says more.
    names: tuple[str, ...] = ()
    # Staves of one part are split between images only if they must be.
    part: str | None = None


@dataclass(frozen=True)
class Passage:
    page: PiecePage
    system: PieceSystem
    # Consecutive bars.
    bars: tuple[PieceBar, ...]
    # Indexes into the system's staves, rising.
    staves: tuple[int, ...]
    # One for each staff of the system.
    labels: tuple[StaffLabel, ...]
    # Whether it is known which staves of the full score the system prints.
    assigned: bool
    # The system's clefs, keys and metres. Finding them may mean reading the page, so they are asked for when needed.
    signs: Callable[[], Sequence[Sign]] = tuple
