"""Makes a painted tile look printed, worn and scanned."""

from random import Random

import cv2
import numpy as np

from training.detector.glyph_shapes import FINENESS, Picture
from training.detector.tile import HEIGHT, WIDTH, Tile

_FINE = (HEIGHT * FINENESS, WIDTH * FINENESS)
# Across and down, in fine pixels.
_GRAINS = {"grit": (2, 2), "fibre": (5, 5), "dashes": (14, 5), "patches": (22, 22), "clouds": (110, 110)}


class Ager:
    def __init__(self, seed: int) -> None:
        noise = np.random.default_rng(seed)
        side = 3 * max(_FINE)
        # Making noise costs more than the rest, so windows are cut from a few large arrays.
        self._sheets = {}
        for name, (across, down) in _GRAINS.items():
            coarse = noise.normal(128, 40, (side // down, side // across)).clip(0, 255).astype(np.uint8)
            self._sheets[name] = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
        self._overleaf: Picture = np.zeros((HEIGHT, WIDTH), np.uint8)

    def _noise(self, name: str, dice: Random, shape: tuple[int, int] = _FINE) -> Picture:
        """A window of noise with a mean of 128 and a spread of about 35."""
        sheet = self._sheets[name]
        top, left = (dice.randrange(len(sheet) - length) for length in shape)
        return sheet[top : top + shape[0], left : left + shape[1]]

    def aged(self, tile: Tile, dice: Random) -> Picture:
        """The aged tile at the network's size, with ink at 255."""
        staves, rules = (self._worn(layer, dice) for layer in (tile.staves, tile.rules))
        ink = cv2.max(cv2.max(staves, rules), tile.signs)
        _soil(ink, dice)
        ink = self._printed(ink, dice, (3, 3, 5, 5, 7, 9, 11))
        return self._scanned(cv2.resize(ink, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), dice)

    def aged_further(self, ink: Picture, dice: Random) -> Picture:
        """As `aged`, for ink that has been printed and scanned once already."""
        if dice.random() < 0.3:
            thinned = cv2.erode(ink, np.ones((3, 3), np.uint8))
            ink = cv2.addWeighted(ink, 0.3, thinned, 0.7, 0)
        _soil(ink, dice)
        if dice.random() < 0.65:
            ink = self._printed(ink, dice, (3, 3, 5, 5, 7))
        return self._scanned(cv2.resize(ink, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), dice)

    def _worn(self, layer: Picture, dice: Random) -> Picture:
        if dice.random() < 0.5:
            return layer
        noise, gain = self._noise(dice.choice(("dashes", "patches", "clouds")), dice), dice.uniform(1, 4)
        cover = cv2.addWeighted(noise, gain, noise, 0, dice.uniform(190, 300) - 128 * gain)
        return cv2.min(layer, cv2.max(cover, np.full_like(cover, dice.choice((0, 0, 60, 110)))))

    def _printed(self, ink: Picture, dice: Random, spreads: tuple[int, ...]) -> Picture:
        """Ink spreads into corners and holes, or fails to take, and its edges are rough."""
        if dice.random() < 0.2:
            return ink
        side = dice.choice(spreads)
        soft = cv2.GaussianBlur(ink, (side, side), side / 3.5)
        rough, uneven = dice.uniform(0, 0.55), dice.uniform(0, 0.4)
        soft = cv2.addWeighted(soft, 0.8, self._noise(dice.choice(("grit", "fibre")), dice), rough, 25 - 128 * rough)
        soft = cv2.addWeighted(soft, 1, self._noise("clouds", dice), uneven, -128 * uneven)
        level, gain = dice.uniform(72, 135 - 3 * side), dice.choice((2.5, 4, 12))
        ink = cv2.addWeighted(soft, gain, soft, 0, 128 - gain * level)
        if dice.random() < 0.15:
            pits = cv2.threshold(self._noise(dice.choice(("grit", "fibre")), dice), dice.uniform(160, 195), 255, 0)[1]
            ink = cv2.subtract(ink, pits)
        return ink

    def _scanned(self, ink: Picture, dice: Random) -> Picture:
        overleaf, self._overleaf = self._overleaf, ink
        if dice.random() < 0.15:
            ghost = cv2.GaussianBlur(cv2.flip(overleaf, 1), (0, 0), dice.uniform(0.7, 2))
            ink = cv2.max(ink, cv2.convertScaleAbs(ghost, alpha=dice.uniform(0.08, 0.3)))
        if dice.random() < 0.25:
            share = dice.uniform(0.6, 1)
            coarse = cv2.resize(ink, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
            ink = cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
        if dice.random() < 0.4:
            ink = cv2.GaussianBlur(ink, (0, 0), dice.uniform(0.3, 0.9))
        if dice.random() < 0.6:
            tones = (np.linspace(0, 1, 256) ** dice.uniform(0.7, 1.4) * dice.uniform(170, 290)).clip(0, 255)
            grain = dice.uniform(0, 0.25)
            noise = self._noise(dice.choice(("grit", "fibre", "patches")), dice, (HEIGHT, WIDTH))
            ink = cv2.addWeighted(
                cv2.LUT(ink, tones.astype(np.uint8)), 1, noise, grain, dice.uniform(-8, 12) - 128 * grain
            )
        if dice.random() < 0.15:
            packed = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, dice.randint(25, 80)))[1]
            ink = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
        return ink


def _soil(ink: Picture, dice: Random) -> None:
    """Specks, mostly smaller than a dot, and scratches."""
    height, width = ink.shape
    for _ in range(dice.choice((0, 0, 2, 6, 25))):
        size = min(1.5 + dice.expovariate(0.4), 10)
        speck = (
            (dice.uniform(0, width), dice.uniform(0, height)),
            (size, size * dice.uniform(0.5, 1.2)),
            dice.uniform(0, 180),
        )
        cv2.ellipse(ink, speck, dice.choice((140, 255, 255)), -1)
    if dice.random() < 0.08:
        x, y = dice.randrange(width), dice.randrange(height)
        cv2.line(
            ink,
            (x, y),
            (x + dice.randint(-50, 50), y + dice.randint(-50, 50)),
            dice.randint(90, 255),
            dice.randint(1, 3),
        )
