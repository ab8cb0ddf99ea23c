"""A shape's feature vector, which depends neither on its size nor on how its outline was cut up."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scorewright.omr.pdf.content.outline import Contour

Floats = NDArray[np.float32]

CANVAS = 72
MARGIN = 6
SMALL = 24
DIRECTIONS = 8
CELLS = 6
_SUBPIXEL_BITS = 4


def _pooling(cells: int) -> Floats:
    """Overlapping Gaussian weights, so that an edge which moves a little changes the features a little."""
    centres = (np.arange(cells) + 0.5) * SMALL / cells
    weights = np.exp(-(((np.arange(SMALL) + 0.5 - centres[:, None]) / (0.75 * SMALL / cells)) ** 2))
    pooling: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return pooling


_COARSE, _FINE = _pooling(CELLS), _pooling(10)
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COS, _SIN = (turn(_ANGLES).astype(np.float32)[:, None, None] for turn in (np.cos, np.sin))


def describe(contours: Sequence[Contour], filled: bool = True, pen: float = 0.0, even_odd: bool = False) -> Floats:
    """The features of a shape: where its ink lies, its edge directions and its proportions. `pen` is a width."""
    picture, aspect = _picture(contours, filled, pen, even_odd)
    small = cv2.resize(picture, (SMALL, SMALL), interpolation=cv2.INTER_AREA)
    across, down = cv2.Sobel(small, -1, 1, 0), cv2.Sobel(small, -1, 0, 1)
    facing = np.maximum(_COS * across + _SIN * down - 0.7 * np.hypot(across, down), 0)
    edges = np.sqrt(_COARSE @ facing @ _COARSE.T)
    return np.concatenate([edges.ravel(), 0.6 * (_FINE @ small @ _FINE.T).ravel(), [aspect]], dtype=np.float32)


def _picture(contours: Sequence[Contour], filled: bool, pen: float, even_odd: bool) -> tuple[Floats, float]:
    rings = [np.array(contour.points).view(np.float64).reshape(-1, 2) for contour in contours]
    points = np.concatenate(rings)
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.maximum(high - low + pen, 1e-9)
    # A narrow shape is widened half of the way to a square: its detail shows, and it stays narrow.
    scale = (CANVAS - 2 * MARGIN) / np.sqrt(size * size.max())
    offset = (CANVAS - 1) / 2 - (low + high) / 2 * scale
    placed = [((ring * scale + offset) * (1 << _SUBPIXEL_BITS)).astype(np.int32) for ring in rings]
    picture = np.zeros((CANVAS, CANVAS), np.float32)
    if filled:
        for ring in placed:
            inside = np.zeros_like(picture)
            cv2.fillPoly(
                inside, [ring], (math.copysign(1, cv2.contourArea(ring, oriented=True)),), shift=_SUBPIXEL_BITS
            )
            picture += inside
        picture = ((picture % 2 if even_odd else picture) != 0).astype(np.float32)
    thickness = max(1, round(pen * float(scale.mean())))
    for ring, contour in zip(placed, contours, strict=True):
        cv2.polylines(picture, [ring], filled or contour.closed, (1,), thickness, shift=_SUBPIXEL_BITS)
    return picture, math.log(size[0] / size[1])
