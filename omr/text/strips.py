"""Cutting a line of text into strips for the recogniser: its letters alone, with the wide gaps closed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.ingest.arrays import Gray, grown
from scorewright.omr.model.symbols import Box, union
from scorewright.omr.text.blobs import Blob
from scorewright.omr.text.lines import Line
from scorewright.omr.text.recogniser import STRIP_HEIGHT

# In heights of the line's tall letters. A gap so wide is a space, whatever the recogniser thinks.
SURE_SPACE = 0.62
# So is a narrower one, where it is so many times the usual gap between the line's letters.
NARROWEST_SPACE, SPACE_IN_LETTER_GAPS = 0.3, 2.5
THICKEST_DASH = 0.3
# Pixels of a strip.
LETTER_HEIGHT, BASELINE, GAP = 27, 36, 20
LONGEST_STRIP = 900
# Pixels of the page. Hairlines too faint to count as ink still show around a letter.
HALO = 3


@dataclass(eq=False)
class Chunk:
    """Blobs with no wide gap or hyphen among them."""

    blobs: list[Blob]
    # On white, at the strip's scale.
    picture: Gray
    # Where it starts in its strip.
    offset: int = 0

    @property
    def box(self) -> Box:
        return union(blob.box for blob in self.blobs)

    def page_x(self, strip_x: float) -> float:
        return self.box.left + (strip_x - self.offset) / len(self.picture.T) * self.box.width


def split_line(line: Line) -> tuple[list[list[Blob]], list[Blob]]:
    """The line's groups of letters, and the dashes between them."""
    height = line.height
    groups: list[list[Blob]] = []
    dashes: list[Blob] = []
    right, split = -np.inf, True
    gaps = [after.box.left - blob.box.right for blob, after in pairwise(line.blobs)]
    usual_gap = float(np.median([gap for gap in gaps if 0 < gap < SURE_SPACE * height] or [height]))
    space = np.clip(SPACE_IN_LETTER_GAPS * usual_gap, NARROWEST_SPACE * height, SURE_SPACE * height)
    for index, blob in enumerate(line.blobs):
        following = line.blobs[index + 1].box.left if index + 1 < len(line.blobs) else np.inf
        if _is_dash(blob.box, line.baseline_at(blob.box.x), height, blob.box.left - right, following - blob.box.right):
            if not blob.ruled:
                dashes.append(blob)
            split = True
        elif split or blob.box.left - right > (space if _is_letter(blob.box, height) else SURE_SPACE * height):
            groups.append([blob])
            split = False
        else:
            groups[-1].append(blob)
        right = max(right, blob.box.right)
    return [group for group in groups if max(blob.box.height for blob in group) > 0.4 * height], dashes


def _is_letter(box: Box, height: float) -> bool:
    return box.height > 0.55 * height and box.width > 0.35 * height


def _is_dash(box: Box, baseline: float, height: float, before: float, after: float) -> bool:
    """Whether the box is a hyphen. Old prints set one on the baseline, and as short as a full stop."""
    if box.height > THICKEST_DASH * height or box.y < baseline - 0.55 * height or min(before, after) < -0.1 * height:
        return False
    is_centred = before > 0.6 * after or before > SURE_SPACE * height
    return box.width >= 1.7 * box.height or (box.width >= 1.1 * box.height and is_centred and before > 0)


def chunk_of(blobs: list[Blob], line: Line, image: Gray, labels: NDArray[np.int32]) -> Chunk:
    box, scale = union(blob.box for blob in blobs), LETTER_HEIGHT / line.height
    window = np.s_[int(box.top) : int(box.bottom), int(box.left) : int(box.right)]
    own = grown(np.isin(labels[window], [blob.label for blob in blobs]), HALO, HALO)
    size = max(1, round(box.width * scale)), max(1, round(box.height * scale))
    letters = np.where(own, image[window], 255).astype(np.uint8)
    small = cv2.resize(letters, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    down = np.array([[1, 0, 0], [0, 1, round(BASELINE + (box.top - line.baseline_at(box.x)) * scale)]], np.float32)
    return Chunk(blobs, np.asarray(cv2.warpAffine(small, down, (size[0], STRIP_HEIGHT), borderValue=(255,)), np.uint8))


def strips_of(chunks: Sequence[Chunk]) -> Iterator[tuple[Gray, list[Chunk]]]:
    batches: list[list[Chunk]] = []
    end = LONGEST_STRIP
    for chunk in chunks:
        if end + chunk.picture.shape[1] > LONGEST_STRIP:
            batches.append([])
            end = GAP // 2
        chunk.offset, end = end, end + chunk.picture.shape[1] + GAP
        batches[-1].append(chunk)
    for batch in batches:
        width = batch[-1].offset + batch[-1].picture.shape[1] + GAP // 2
        strip = np.full((STRIP_HEIGHT, -(-width // 8) * 8), 255, np.uint8)
        for chunk in batch:
            strip[:, chunk.offset : chunk.offset + chunk.picture.shape[1]] = chunk.picture
        yield strip, batch
