"""Which staves of the plan a system prints, where it hides some or two parts share one."""

from collections.abc import Sequence

from scorewright.omr.verify.alignment.outlines import Outline, shared

# The cost, in an outline's features, of two parts on one staff. It must explain clearly more.
SHARING = 2.0
MOST_SHARING = 3


def align_staves(written: Sequence[Outline], printed: Sequence[Outline]) -> list[tuple[int, ...]]:
    """For each printed staff, the staves of the plan that it carries, from 0. The order is kept."""
    # By (printed staves, plan's staves) so far: the features left unexplained, and the choices made.
    best: dict[tuple[int, int], tuple[float, tuple[tuple[int, ...], ...]]] = {(0, 0): (0, ())}

    def offer(key: tuple[int, int], cost: float, choices: tuple[tuple[int, ...], ...]) -> None:
        if key not in best or cost < best[key][0]:
            best[key] = cost, choices

    for row in range(len(printed) + 1):
        for staff in range(len(written) + 1):
            cost, choices = best[row, staff]
            if staff < len(written):
                offer((row, staff + 1), cost + written[staff].total(), choices)
            if row == len(printed):
                continue
            offer((row + 1, staff), cost + printed[row].total() + 1, (*choices, ()))
            together = Outline()
            for last in range(staff, min(staff + MOST_SHARING, len(written))):
                together = together | written[last]
                unexplained = together.total() + printed[row].total() - 2 * shared(together, printed[row])
                carried = tuple(range(staff, last + 1))
                offer((row + 1, last + 1), cost + unexplained + SHARING * (last - staff), (*choices, carried))
    return list(best[len(printed), len(written)][1])
