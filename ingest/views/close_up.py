"""One bar of one staff as large as pictures allow, for notes that reading size leaves in doubt."""

from itertools import count

from scorewright.ingest.numbered.piece import PieceBar
from scorewright.ingest.views.canvas import CLOSE_SPACE_PX
from scorewright.ingest.views.regions import Window, fitted
from scorewright.ingest.views.surroundings import Surroundings

# A bar is cut into pieces until it is this large.
LEAST_SPACE_PX = 52
MOST_PIECES = 4
# Beyond the barlines, and each side of a cut, so that a chord keeps its accidentals in one piece or the other.
SIDE_ROOM_SP, OVERLAP_SP = 0.8, 2.0
# Further verses are left to the view at reading size.
FARTHEST_SP = 9.0


def close_ups(around: Surroundings, index: int, bar: PieceBar) -> list[Window]:
    """The windows that show a bar of the system's staff `index`, from left to right."""
    staff, space = around.system.staves[index], around.system.space
    top, bottom = around.rows(range(index, index + 1), bar.left, bar.right)
    top = max(top, staff.top - FARTHEST_SP * space, 0)
    bottom = min(bottom, staff.bottom + FARTHEST_SP * space, around.page.height)
    left, right = max(bar.left - SIDE_ROOM_SP * space, 0), min(bar.right + SIDE_ROOM_SP * space, around.page.width)
    overlap = 2 * OVERLAP_SP * space
    for pieces in count(1):
        step = (right - left - overlap) / pieces
        boxes = [(left + n * step, top, left + (n + 1) * step + overlap, bottom) for n in range(pieces)]
        windows = [fitted(box, space, CLOSE_SPACE_PX) for box in boxes]
        if windows[0].scale * space >= LEAST_SPACE_PX or pieces == MOST_PIECES:
            break
    return windows
