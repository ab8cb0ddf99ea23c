"""What is still open at the last barline, as when a source stops before the piece does."""

from dataclasses import dataclass, field

from scorewright.core.score.model import Bar, Score

# A slur or line that began earlier than this more likely lacks its end by mistake.
MAX_OPEN_BARS = 4


@dataclass
class OpenEnds:
    """Decides whether a tie, slur or line may run past the last barline, and lists those that do."""

    score: Score
    found: list[str] = field(default_factory=list)

    @property
    def is_mid_piece(self) -> bool:
        return bool(self.score.bars) and self.score.bars[-1].barline == "single"

    def may_run_off(self, start: Bar, staff: int, is_held: bool = False) -> bool:
        """`is_held` is for a line that may last to the end of a piece with no closing sign, as a pedal does."""
        covered = self.score.bars[start.number - 1 :]
        reach = MAX_OPEN_BARS if is_held or self.is_mid_piece else 1
        return len(covered) <= reach and all(bar.staves[staff].known for bar in covered)

    def add(self, what: str, bar: int, staff: int | None = None) -> None:
        self.found.append(f"{what} (bar {bar}{'' if staff is None else f', {self.score.staff_ids[staff]}'})")
