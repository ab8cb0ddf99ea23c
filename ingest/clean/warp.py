"""The geometry of a clean page: for each of its points, where that lies in the picture it was made from.

Coordinates are continuous: a picture's first pixel covers (0, 0) to (1, 1).
"""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from scorewright.ingest.arrays import Floats, Gray, shrink

# Rows resampled at once, which bounds the memory of the coordinate maps.
_BAND_ROWS = 512


@dataclass(frozen=True)
class Warp:
    width: int
    height: int
    # Shape (rows, columns, 2): the source's (x, y) at points spread evenly from corner to corner. 2 x 2 is affine.
    mesh: Floats

    @classmethod
    def affine(cls, width: int, height: int, matrix: Floats) -> "Warp":
        return cls(width, height, grid(width, height, 2, 2) @ matrix[:2, :2].T + matrix[:2, 2])

    @classmethod
    def turning(cls, image: Gray, degrees: float) -> "Warp":
        """The whole of `image`, turned so that a line which ran `degrees` clockwise from level is level."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        rotation, size = np.array([[cos, -sin], [sin, cos]]).round(12), np.array(image.shape[::-1])
        turned = np.ceil(np.abs(rotation.T) @ size)
        return cls.affine(int(turned[0]), int(turned[1]), np.c_[rotation, (size - rotation @ turned) / 2])

    @property
    def is_affine(self) -> bool:
        return bool(self.mesh.shape[:2] == (2, 2))

    @property
    def matrix(self) -> Floats:
        """The affine map that fits best."""
        points = grid(self.width, self.height, *self.mesh.shape[:2]).reshape(-1, 2)
        return np.linalg.lstsq(np.c_[points, np.ones(len(points))], self.mesh.reshape(-1, 2))[0].T

    @property
    def scale(self) -> float:
        """Pixels of the result for one of the source."""
        return float(abs(np.linalg.det(self.matrix[:, :2])) ** -0.5)

    def to_source(self, points: Floats) -> Floats:
        rows, columns = self.mesh.shape[:2]
        x, y = points[..., 0] * (columns - 1) / self.width, points[..., 1] * (rows - 1) / self.height
        column, row = np.clip(x.astype(int), 0, columns - 2), np.clip(y.astype(int), 0, rows - 2)
        across, down = (x - column)[..., None], (y - row)[..., None]
        upper = self.mesh[row, column] * (1 - across) + self.mesh[row, column + 1] * across
        lower = self.mesh[row + 1, column] * (1 - across) + self.mesh[row + 1, column + 1] * across
        return np.asarray(upper * (1 - down) + lower * down)

    def then(self, later: "Warp") -> "Warp":
        """One warp for this one followed by `later`, whose source is this one's result."""
        rows, columns = np.maximum(self.mesh.shape[:2], later.mesh.shape[:2]).tolist()
        points = later.to_source(grid(later.width, later.height, rows, columns))
        return Warp(later.width, later.height, self.to_source(points))

    def resized(self, scale: float) -> "Warp":
        return Warp(max(1, round(self.width * scale)), max(1, round(self.height * scale)), self.mesh)

    def cropped(self, left: int, top: int, right: int, bottom: int) -> "Warp":
        return self.then(Warp.affine(right - left, bottom - top, np.array([[1.0, 0, left], [0, 1, top]])))

    def snapped(self) -> "Warp":
        """Round a warp that is nearly a whole-pixel copy to an exact one, which avoids blur."""
        corners = self.mesh.round()
        size = np.abs([corners[0, -1] - corners[0, 0], corners[-1, 0] - corners[0, 0]])
        if not self.is_affine or size.min(1).any() or np.abs(size.max(1) - (self.width, self.height)).max() > 2:
            return self
        return Warp(int(size[0].max()), int(size[1].max()), corners)

    def upside_down(self) -> "Warp":
        return Warp(self.width, self.height, self.mesh[::-1, ::-1])

    def apply(self, image: Gray, *, outside: int | None = 255, fine: bool = True) -> Gray:
        """Resample `image` once. `fine` keeps thin lines crisp; without it the result is only fit for measuring.

        Beyond the image lies the grey `outside`, or with None its own edge continued.
        """
        mesh = self.mesh
        # Interpolation alone would step over thin lines, so average down first.
        if (factor := min(int(1 / self.scale + 0.4), *image.shape)) > 1:
            mesh, image = mesh / factor, shrink(image, factor)
        smooth = cv2.INTER_CUBIC if fine else cv2.INTER_LINEAR
        border: dict[str, Any] = (
            {"borderMode": cv2.BORDER_REPLICATE} if outside is None else {"borderValue": (outside,)}
        )
        centres = Warp(self.width, self.height, mesh - 0.5)
        if self.is_affine:
            matrix = centres.matrix
            matrix[:, 2] += matrix[:, :2] @ (0.5, 0.5)
            if np.allclose(matrix, np.round(matrix), atol=1e-6):
                matrix, smooth = np.round(matrix), cv2.INTER_NEAREST
            return cv2.warpAffine(
                image, matrix, (self.width, self.height), flags=smooth | cv2.WARP_INVERSE_MAP, **border
            )
        return centres._remap(image, smooth, border)

    def _remap(self, image: Gray, smooth: int, border: dict[str, Any]) -> Gray:
        rows, columns = self.mesh.shape[:2]
        across = _interpolation_weights(self.width, columns).T
        down = _interpolation_weights(self.height, rows)
        xs, ys = (self.mesh[..., axis].astype(np.float32) @ across for axis in (0, 1))
        result = np.empty((self.height, self.width), np.uint8)
        for top in range(0, self.height, _BAND_ROWS):
            band = down[top : top + _BAND_ROWS]
            used = band.any(axis=0)
            maps = band[:, used] @ xs[used], band[:, used] @ ys[used]
            result[top : top + _BAND_ROWS] = cv2.remap(image, *maps, smooth, **border)
        return result


def grid(width: float, height: float, rows: int, columns: int) -> Floats:
    return np.stack(np.meshgrid(np.linspace(0, width, columns), np.linspace(0, height, rows)), axis=-1)


def _interpolation_weights(pixels: int, nodes: int) -> Floats:
    """For each pixel's centre, the share of each evenly spread node in it."""
    position = (np.arange(pixels) + 0.5) * (nodes - 1) / pixels
    return np.asarray(np.maximum(0, 1 - np.abs(position[:, None] - np.arange(nodes))), np.float32)
