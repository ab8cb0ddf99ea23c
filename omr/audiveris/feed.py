"""Our clean pages as one file that is within Audiveris's limits."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from PIL import Image

from scorewright.ingest.numbered.piece import PiecePage
from scorewright.ingest.records.workdir import Workdir

# Audiveris rejects a page outside these limits.
MAX_PIXELS = 20_000_000
MIN_STAFF_SPACE_PX = 11


def obstacle(page: PiecePage) -> str | None:
    """Why Audiveris would reject this page at any size, or None."""
    if page.systems and median(system.space for system in page.systems) * _scale(page) < MIN_STAFF_SPACE_PX:
        return "within Audiveris's 20 million pixels its staves are too small; cut the page in two"
    return None


def write_book(workdir: Workdir, pages: Sequence[PiecePage], path: Path) -> None:
    """Write the pages as a TIFF, whose frames Audiveris takes as they are. It would render a PDF again."""
    first, *rest = (_fitted(workdir, page) for page in pages)
    first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")


def _fitted(workdir: Workdir, page: PiecePage) -> Image.Image:
    image, scale = Image.fromarray(workdir.image(workdir.page(page.id))), _scale(page)
    return image.resize((int(image.width * scale), int(image.height * scale)), Image.Resampling.LANCZOS)


def _scale(page: PiecePage) -> float:
    return min(1.0, math.sqrt(MAX_PIXELS / (page.width * page.height)))
