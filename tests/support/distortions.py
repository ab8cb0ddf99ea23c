"""A flat page as cameras and scanners spoil it, with the true place on the page of every pixel."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np


@dataclass
class Distorted:
    image: np.ndarray
    # From points of `image` to points of the flat page, or of the two pages side by side.
    to_flat: Callable[[np.ndarray], np.ndarray]
    pages: int = 1


def camera(page, dice, *, tilt=0.0, roll=0.0, bow=None, zoom=1.0, frame=1.25, table=50):
    """A pinhole camera over a page whose height above the table is `bow(0 to 1 across it)` page widths."""
    height, width = page.shape
    size = np.round(np.array([width, height]) * zoom * frame).astype(int)
    if abs(np.sin(np.radians(roll))) > 0.7:
        size = size[::-1]
    distance = dice.uniform(0.9, 1.3) * max(width, height)
    axis = dice.uniform(0, 2 * np.pi)
    turn = cv2.Rodrigues(np.radians(tilt) * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    turn = turn @ cv2.Rodrigues(np.array([0, 0, np.radians(roll)]))[0]
    eye = turn @ (0, 0, -distance)
    along = np.linspace(-width, 2 * width, 1201)
    lift = width * bow(np.clip(along / width, 0, 1)) if bow else 0 * along
    across = np.r_[0, np.cumsum(np.sqrt(np.diff(along) ** 2 - np.diff(lift) ** 2))]
    across -= across[600]

    def to_flat(points):
        rays = np.concatenate([(points - size / 2) / zoom, np.full((*points.shape[:-1], 1), distance)], -1) @ turn.T
        z = 0
        for _ in range(25):
            hit = eye + rays * ((z - eye[2]) / rays[..., 2])[..., None]
            z = 0.3 * z - 0.7 * np.interp(hit[..., 0], across, lift)
        return np.stack([np.interp(hit[..., 0], across, along), hit[..., 1] + height / 2], -1)

    cells = size // 8 + 1
    centres = np.stack(np.meshgrid(*((np.arange(n) + 0.5) * side / n for n, side in zip(cells, size, strict=True))), -1)
    places = cv2.resize((to_flat(centres) - 0.5).astype(np.float32), size)
    sharp = cv2.GaussianBlur(page, (0, 0), 0.45 / zoom)
    on_page = cv2.remap(np.full_like(page, 255), places, None, cv2.INTER_NEAREST) > 0
    grain = cv2.resize(
        dice.normal(0, 0.15 * min(table, 265 - table), (size[1] // 6, 12)), size, interpolation=cv2.INTER_CUBIC
    )
    image = np.where(on_page, cv2.remap(sharp, places, None, cv2.INTER_LINEAR), (table + grain).clip(0, 255))
    return Distorted(image.astype(np.uint8), to_flat)


def lit(picture, dice, *, shadow=0.5, noise=3.0, ink=25):
    """Falling light, a hard shadow, sensor noise and JPEG."""
    height, width = picture.image.shape
    x, y = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    a, b, c, d = dice.uniform(-1, 1, 4).tolist()
    light = (0.8 + 0.1 * a * x + 0.1 * b * y) * (1 - shadow * np.clip((c * x + d * y) / abs(c + 1j * d) * 60 - 6, 0, 1))
    image = (ink + picture.image * np.float32(1 - ink / 255)) * light
    image += noise * dice.standard_normal(image.shape, np.float32)
    data = cv2.imencode(".jpg", image.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return Distorted(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE), picture.to_flat, picture.pages)


def _book(dice):
    rise = dice.uniform(0.05, 0.09)
    return lambda from_spine: rise * (1 - np.exp(-from_spine / 0.16)) * (1 - 0.6 * from_spine**2)


def skewed(page, dice):
    return camera(page, dice, roll=dice.uniform(-12, 12), frame=1.2, table=dice.choice([10, 245]))


def any_angle(page, dice):
    return lit(camera(page, dice, roll=dice.uniform(0, 360), zoom=0.7, frame=1.75, table=90), dice, shadow=0)


def photo(page, dice):
    tilt, roll, table = dice.uniform(10, 28), dice.uniform(-8, 8), dice.choice([30, 120, 220])
    return lit(camera(page, dice, tilt=tilt, roll=roll, zoom=0.75, frame=1.45, table=table), dice)


def book_page(page, dice):
    profile, spine = _book(dice), dice.integers(2)
    bowed = camera(
        page, dice, tilt=dice.uniform(0, 12), roll=dice.uniform(-4, 4), bow=lambda x: profile(abs(x - spine)), zoom=0.8
    )
    return lit(bowed, dice, shadow=0.3)


def open_book(page, dice):
    profile, roll = _book(dice), dice.uniform(-4, 4) + 90 * dice.integers(4)
    both = np.hstack([page, page])
    bowed = camera(both, dice, tilt=dice.uniform(0, 12), roll=roll, bow=lambda x: profile(abs(2 * x - 1)) / 2, zoom=0.7)
    return lit(Distorted(bowed.image, bowed.to_flat, 2), dice, shadow=0.2)


def scanned_spread(page, dice):
    """Each page at its own skew, with the gutter's shadow between them."""
    left, right = (camera(page, dice, roll=dice.uniform(-1.2, 1.2), frame=1, table=255) for _ in range(2))
    width = page.shape[1]
    gutter = 1 - 0.8 * np.exp(-np.abs(np.arange(2 * width) - width) / (0.02 * width))

    def to_flat(points):
        offset = np.array([width, 0])
        return np.where(points[..., :1] < width, left.to_flat(points), right.to_flat(points - offset) + offset)

    return Distorted((np.hstack([left.image, right.image]) * gutter).astype(np.uint8), to_flat, 2)


def faded(page, dice):
    return lit(camera(page, dice, roll=dice.uniform(-1, 1), frame=1.05, table=200), dice, shadow=0, noise=2, ink=165)


def negative(page, dice):
    picture = lit(camera(page, dice, roll=dice.uniform(-3, 3), frame=1.1, table=10), dice, shadow=0)
    return Distorted(255 - picture.image, picture.to_flat)


def coarse(page, dice):
    return lit(camera(page, dice, roll=dice.uniform(-2, 2), zoom=0.42, frame=1.05, table=240), dice, shadow=0, noise=1)


KINDS = (skewed, any_angle, photo, book_page, open_book, scanned_spread, faded, negative, coarse)


def straying(clean, picture, flat_layout, page_width):
    """How far the flat page's staves lie from level on a clean page, and its barlines from upright, in staff spaces."""
    rows, columns = np.linspace(0, clean.warp.height, 120), np.linspace(0, clean.warp.width, 90)
    flat = picture.to_flat(clean.warp.to_source(np.stack(np.meshgrid(columns, rows), -1)))
    x, y = flat[..., 0] - page_width * (np.median(flat[..., 0]) // page_width), flat[..., 1]
    level, upright = [0.0], [0.0]
    for system in flat_layout.systems:
        top, bottom = system.staves[0], system.staves[-1]
        inside = (x > top.left) & (x < top.right) & (y > top.top) & (y < bottom.bottom)
        level += [np.ptp(y[row, at]) / top.space / 2 for row, at in enumerate(inside) if at.any()]
        upright += [np.ptp(x[at, column]) / top.space / 2 for column, at in enumerate(inside.T) if at.any()]
    return max(level), max(upright)
