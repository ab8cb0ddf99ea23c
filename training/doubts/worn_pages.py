"""Cases to fit on: scores engraved tightly and worn until the reader makes mistakes in them."""

import random
import shutil
from pathlib import Path

import cv2
import numpy as np
import pymupdf

from benchmarks.engravers.case import ENGRAVERS, write_case
from benchmarks.engravers.excerpt import cut_excerpt, remove, write_score
from benchmarks.engravers.job import GarbledError, Look
from scorewright.core.score.source_layout import MM_PER_INCH
from scorewright.core.storage.archive import read_score_xml

# By the start of a score's name, more bars than fill a page.
BARS = {"lied": 24, "quartet": 36}
STAFF_SPACE_MM = 1.6
# In pixels a staff space: the page is worn at the first, and scanned at one between the others.
FINE, COARSEST, FINEST = 20, 7.5, 14


def write_worn_cases(scores: Path, output: Path, count: int, seed: int) -> None:
    """Make a case of the first page of each of `count` scores that MuseScore engraves faithfully."""
    paths = sorted(path for kind in BARS for path in scores.glob(f"{kind}-*"))
    random.Random(seed).shuffle(paths)
    output.mkdir(parents=True, exist_ok=True)
    for path in paths[:count]:
        engraved, worn = output.with_name("engraved") / path.stem, output / path.stem
        if not engraved.exists():
            _engrave(path, engraved, random.Random(f"{seed} {path.stem}"))
        if (engraved / "input.pdf").exists() and not worn.exists():
            _wear_case(engraved, worn, np.random.default_rng([seed, *path.stem.encode()]))


def _engrave(path: Path, folder: Path, dice: random.Random) -> None:
    score, engraver = read_score_xml(path), ENGRAVERS[0]
    cut_excerpt(score, BARS[path.name.partition("-")[0]])
    style = {
        "measureSpacing": dice.uniform(1, 1.2),
        "minNoteDistance": dice.uniform(0.05, 0.3),
        "accidentalNoteDistance": dice.uniform(0.05, 0.3),
        "dotNoteDistance": dice.uniform(0.2, 0.7),
        "stemWidth": dice.uniform(0.08, 0.17),
        "beamWidth": dice.uniform(0.42, 0.6),
        "beamDistance": dice.uniform(0.25, 0.55),
        "staffLineWidth": dice.uniform(0.07, 0.16),
    }
    settings = {name: f"{value:.2f}" for name, value in style.items()}
    look = Look(dice.choice(engraver.fonts), staff_space_mm=STAFF_SPACE_MM, musescore_style=settings)
    folder.parent.mkdir(exist_ok=True)
    try:
        write_case(score, engraver, look, folder, {"book": "worn"})
    except GarbledError as error:
        print(f"dropped {path.stem}: {error}", flush=True)
        folder.mkdir()


def _wear_case(engraved: Path, folder: Path, dice: np.random.Generator) -> None:
    with pymupdf.open(engraved / "input.pdf") as document:
        dpi = round(FINE * MM_PER_INCH / STAFF_SPACE_MM)
        drawn = document[0].get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    page = _worn(np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width), dice)
    truth = read_score_xml(engraved / "truth.musicxml")
    remove(truth, "part/measure[(. | preceding-sibling::measure)/print[@new-page='yes']]")
    shutil.copytree(engraved, folder, ignore=shutil.ignore_patterns("*.pdf"))
    write_score(truth, folder / "truth.musicxml")
    cv2.imwrite(folder / "input.jpg", page, (cv2.IMWRITE_JPEG_QUALITY, 70))


def _worn(page: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    height, width = page.shape

    def noise(grain_sp: float) -> np.ndarray:
        coarse = dice.standard_normal([round(side / FINE / grain_sp) for side in page.shape], np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    # Long lines are spared, or the page would lose its bars and teach nothing about notes.
    runs = (np.ones(shape, np.uint8) for shape in ((1, 12 * FINE), (3 * FINE, 1)))
    lines = cv2.max(*(cv2.morphologyEx(255 - page, cv2.MORPH_OPEN, run) for run in runs))
    solid = cv2.morphologyEx(255 - page, cv2.MORPH_OPEN, np.ones((FINE // 4,) * 2, np.uint8))
    signs = cv2.max(cv2.subtract(255 - page, lines), solid)
    # Punches were struck by hand, so no two signs are alike.
    across, down = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    across += FINE * dice.uniform(0.05, 0.13) * noise(0.9)
    down += FINE * dice.uniform(0.04, 0.11) * noise(0.9)
    ink = cv2.remap(signs, across, down, cv2.INTER_LINEAR).astype(np.float32) / 255
    for x, y in dice.integers((width, height), size=(dice.integers(300), 2)).tolist():
        cv2.circle(ink, (x, y), min(round(1 + dice.exponential(1.2)), FINE // 3), (1,), cv2.FILLED)
    # Ink spreads in some patches and fails in others.
    soft = cv2.GaussianBlur(ink, (0, 0), FINE * dice.uniform(0.07, 0.12))
    level = dice.uniform(0.25, 0.4) + dice.uniform(0.06, 0.14) * noise(2.5) + dice.uniform(0.04, 0.1) * noise(0.3)
    printed = np.maximum(np.clip(0.5 + 5 * (soft - np.maximum(level, 0.12)), 0, 1), lines / np.float32(255))
    zoom = dice.uniform(COARSEST, FINEST) / FINE
    return (255 - 235 * cv2.resize(printed, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)).astype(np.uint8)
