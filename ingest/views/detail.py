"""Cropping from the original picture, where it has a higher resolution than the clean page."""

import cv2
import numpy as np

from scorewright.ingest.arrays import Box, Gray, resized
from scorewright.ingest.clean.warp import Warp
from scorewright.ingest.records.manifest import Page
from scorewright.ingest.records.workdir import Workdir

# The clean page has under this many pixels for one of the picture's.
COARSE_SCALE = 0.8
# A piece that is less like the clean page's is misplaced, or too unevenly lit.
LEAST_LIKENESS = 0.95


def high_resolution_crop(workdir: Workdir, page: Page, box: Box, clean: Gray, size: tuple[int, int]) -> Gray | None:
    """The box from the original, at `size` and in the tones of its `clean` crop. None if that is no better."""
    # A PDF's transform leads to its points, and not to the pixels of its rendering.
    if not page.transform or not page.rendered or workdir.manifest.source_of(page).type != "image":
        return None
    try:
        warp = workdir.warp(page)
        if warp.scale > COARSE_SCALE:
            return None
        rendered = cv2.imdecode(np.fromfile(workdir.path / page.rendered, np.uint8), cv2.IMREAD_GRAYSCALE)
    except (OSError, ValueError, EOFError, cv2.error):
        return None
    if rendered is None or not np.ptp(clean):
        return None
    left, top, right, bottom = (round(edge) for edge in box)
    cropped = warp.cropped(left, top, right, bottom)
    piece = Warp(*size, cropped.mesh).apply(rendered.astype(np.uint8, copy=False))
    coarse = resized(piece, clean.shape[1], clean.shape[0]).ravel()
    if not np.ptp(coarse) or np.corrcoef(coarse, clean.ravel())[0, 1] < LEAST_LIKENESS:
        return None
    gain, offset = np.polyfit(coarse, clean.ravel(), 1)
    return np.asarray(np.clip(piece * gain + offset, 0, 255), np.uint8)
