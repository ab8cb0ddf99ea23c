"""Outlines for the glyphs of a bitmap font, as TeX and printer drivers embed them."""

import base64

import cv2
import numpy as np

from scorewright.omr.pdf.content.outline import Contour

# Tracing runs through the middles of the edge pixels, so it is done on an enlargement.
ENLARGEMENT = 3
# Enough for the brace of a tall system at 1200 dpi.
MOST_PIXELS = 2_000_000


def traced(data_address: str, width: float, height: float) -> list[Contour]:
    """The outlines, in pixels, of an image mask that is white where it paints."""
    data = np.frombuffer(base64.b64decode(data_address.partition(",")[2]), np.uint8)
    mask = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if data.size and width * height <= MOST_PIXELS else None
    if mask is None:
        return []
    large = cv2.resize(np.pad(mask, 1), None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_LINEAR)
    rings, _ = cv2.findContours((large > 127).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    smooth = [(cv2.approxPolyDP(ring, ENLARGEMENT / 3, True).reshape(-1, 2) + 0.5) / ENLARGEMENT - 1 for ring in rings]
    return [Contour([complex(x, y) for x, y in ring], len(ring) > 4, True) for ring in smooth if len(ring) > 2]
