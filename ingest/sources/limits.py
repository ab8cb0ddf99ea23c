"""The largest input that is accepted. Each is checked before anything large is decoded or drawn."""

from typing import NamedTuple

from scorewright.core.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_PAGES = 2000
# A3 at 600 dpi is 70 million pixels, A4 at 1200 dpi is 139 million, and the largest phone photos are 200 million.
MAX_PIXELS = 210_000_000


class DrawingLimit(NamedTuple):
    # Outlines, characters and pictures.
    shapes: int
    # The lines and curves of the outlines.
    segments: int


# The limit for one PDF page. A dense exported page has some 3,000 shapes and 10,000 segments.
MAX_DRAWN = DrawingLimit(shapes=200_000, segments=1_000_000)
# A page that draws more, such as a traced scan, is read from its picture.
MAX_READ_AS_DRAWN = DrawingLimit(shapes=30_000, segments=200_000)


def check_pixels(where: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{where} is too large: {width} x {height} pixels, over the limit of {MAX_PIXELS // 10**6} million; "
            "scan or save it at 600 dpi or less"
        )
