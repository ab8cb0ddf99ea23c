"""Cutting a line of text into strips for the recogniser: its letters alone, with the wide gaps closed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from scorewright.ingest.arrays import INK_BELOW, Gray, grown, opened, resized, runs
from scorewright.omr.model.symbols import Box, union
from scorewright.omr.text.blobs import Blob, Blobs
from scorewright.omr.text.lines import Line
from scorewright.omr.text.recogniser import STRIP_HEIGHT, Character

# In heights of the line's tall letters. A gap so wide is a space, whatever the recogniser thinks.
SURE_SPACE = 0.62
# So is a narrower one, where it is so many times the usual gap between the line's letters.
NARROWEST_SPACE, SPACE_IN_LETTER_GAPS = 0.3, 2.5
THICKEST_DASH = 0.3
# In its own height.
WIDEST_LETTER = 1.5
# Pixels of a strip.
LETTER_HEIGHT, BASELINE, GAP = 27, 36, 20
LONGEST_STRIP, LEAST_RAISE = 700, 6
_BLOT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (17, 17))
# A strip is squeezed until its upright strokes are this many pixels apart, but to no less than this share.
STROKE_PITCH, NARROWEST = 7.5, 0.62
# In heights of the line's tall letters: how high an accent reaches.
HIGHEST_ACCENT = 1.15
# Pixels of the page that the blurred edge of ink takes up.
HALO = 3


@dataclass(eq=False)
class Chunk:
    """Blobs with no wide gap or hyphen among them."""

    blobs: list[Blob]
    # On white, at the strip's scale.
    picture: Gray

    @cached_property
    def box(self) -> Box:
        return union(blob.box for blob in self.blobs)


@dataclass
class Strip:
    picture: Gray
    # Where each chunk starts and ends.
    spans: dict[Chunk, tuple[float, float]]
    gap: float

    def shared_out(self, characters: Sequence[Character]) -> dict[Chunk, list[Character]]:
        """Each chunk's characters, with x in pixels of the page."""
        # The network places a letter only roughly, so the space that it read between two chunks parts them best.
        spaces = [each.x for each in characters if each.text == " "]
        middles = ((before[1] + after[0]) / 2 for before, after in pairwise(self.spans.values()))
        cuts = [min((x for x in spaces if abs(x - m) < self.gap), key=lambda x: abs(x - m), default=m) for m in middles]
        return {
            chunk: [
                each._replace(x=chunk.box.left + (each.x - start) / (end - start) * chunk.box.width)
                for each in characters
                if low < each.x <= high
            ]
            for (chunk, (start, end)), (low, high) in zip(self.spans.items(), pairwise([0, *cuts, np.inf]), strict=True)
        }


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
    return box.width >= 1.7 * box.height or (box.width >= 1.1 * box.height and is_centred and before > 0.15 * height)


def chunk_of(own: list[Blob], line: Line, image: Gray, blobs: Blobs) -> Chunk:
    """The picture has all but other ink, so that accents and hairlines show that are too faint to be blobs."""
    box, scale = union(blob.box for blob in own), LETTER_HEIGHT / line.height
    baseline = line.baseline_at(box.x)
    top = max(0, int(min(box.top, baseline - HIGHEST_ACCENT * line.height)))
    window = np.s_[top : int(box.bottom), int(box.left) : int(box.right)]
    # Pieces that lie wholly among the letters belong to them, as the strokes of a Chinese character do.
    around = blobs.labels[
        max(int(box.top) - 1, 0) : int(box.bottom) + 1, max(int(box.left) - 1, 0) : int(box.right) + 1
    ]
    crossing = set(np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]]).tolist())
    labels = {blob.label for blob in own} | (set(around[around > 0].tolist()) - crossing)
    is_own = np.isin(blobs.labels[window], list(labels), kind="sort")
    is_other = grown(blobs.ink[window] & ~is_own, HALO, HALO) & ~grown(is_own, 1, 1)
    letters = np.where(is_other, 255, image[window]).astype(np.uint8)
    small = resized(letters, round(box.width * scale), round(len(letters) * scale))
    down = np.array([[1, 0, 0], [0, 1, round(BASELINE + (top - baseline) * scale)]], np.float32)
    picture = cv2.warpAffine(small, down, (small.shape[1], STRIP_HEIGHT), borderValue=(255,))
    return Chunk(own, np.asarray(picture, np.uint8))


def is_unlike_text(chunk: Chunk) -> bool:
    """Whether it is thicker than any letter, as a head or a beam is, or wide with few strokes, as a slur is."""
    if len(chunk.blobs) > 2:
        return False
    ink = chunk.picture < 128
    strokes = np.count_nonzero(ink[:, 1:] & ~ink[:, :-1], axis=1) + ink[:, 0]
    is_wide = len(chunk.blobs) == 1 and chunk.box.width > WIDEST_LETTER * chunk.box.height
    return bool((is_wide and strokes.max() < 3) or opened(ink, _BLOT).any())


def lower_raised_figures(chunk: Chunk) -> None:
    """Redraw a chord's raised figures and signs at full size on the baseline. Small flats are otherwise passed over."""
    ink = chunk.picture < INK_BELOW
    raised = [
        start for start, _ in runs(np.asarray(ink.any(axis=0)))[1:] if not ink[BASELINE - LEAST_RAISE :, start:].any()
    ]
    if not raised:
        return
    rows = np.flatnonzero(ink[:, raised[0] :].any(axis=1))
    figures = chunk.picture[rows[0] : rows[-1] + 1, raised[0] :]
    # A ring or a plus is square, and is read better as it is.
    if 0.3 * LETTER_HEIGHT < len(figures) < LETTER_HEIGHT and not 0.87 < figures.shape[1] / len(figures) < 1.1:
        large = resized(figures, round(figures.shape[1] * LETTER_HEIGHT / len(figures)), LETTER_HEIGHT)
        margins = (BASELINE - LETTER_HEIGHT, STRIP_HEIGHT - BASELINE), (0, 0)
        chunk.picture = np.hstack([chunk.picture[:, : raised[0]], np.pad(large, margins, constant_values=255)])


def narrowest_squeeze(chunks: Sequence[Chunk]) -> float:
    """The share of its width at which the line is still read well. Wide type can lose more than narrow type."""
    band = np.hstack([chunk.picture[BASELINE - 13 : BASELINE - 4] for chunk in chunks])
    # Blurred strokes are apart only in their cores.
    ink = band < min(INK_BELOW, (int(band.min()) + 255) * 0.45)
    strokes = np.count_nonzero(ink[:, 1:] & ~ink[:, :-1]) / len(ink) + len(chunks) / 2
    return float(np.clip(STROKE_PITCH * strokes / ink.shape[1], NARROWEST, 1))


def strips_of(chunks: Sequence[Chunk], squeeze: float) -> Iterator[Strip]:
    batches: list[dict[Chunk, int]] = []
    end = np.inf
    for chunk in chunks:
        if (end + chunk.picture.shape[1]) * squeeze > LONGEST_STRIP:
            batches.append({})
            end = GAP // 2
        batches[-1][chunk] = int(end)
        end += chunk.picture.shape[1] + GAP
    for batch in batches:
        spans = {chunk: (start, start + chunk.picture.shape[1]) for chunk, start in batch.items()}
        picture = np.full((STRIP_HEIGHT, max(end for _, end in spans.values()) + GAP // 2), 255, np.uint8)
        for chunk, span in spans.items():
            picture[:, slice(*span)] = chunk.picture
        # The network reads eight columns at a time.
        width = 8 * max(round(picture.shape[1] * squeeze / 8), 3)
        scale = width / picture.shape[1]
        squeezed = {chunk: (start * scale, end * scale) for chunk, (start, end) in spans.items()}
        yield Strip(resized(picture, width, STRIP_HEIGHT), squeezed, GAP * scale)
