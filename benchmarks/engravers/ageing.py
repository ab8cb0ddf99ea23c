"""Turns the case of an exported PDF into that of a worn print, scanned."""

import json
import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
import pymupdf

from benchmarks.cases import Case, Only, find_cases

DPI, JPEG_QUALITY = 200, 60
SPECKS_A_PAGE = 150


def age(folders: list[Path], /, *, output: Path, only: Only = ()) -> None:
    """Copy cases of exported PDFs as simulated scans.

    Each page gets uneven ink and specks, is turned by up to a degree, blurred, given noise, and saved as a JPEG of
    200 dpi. The seed is the case's name.

    Args:
        folders: Cases, or folders of cases.
        output: The folder to put the new cases in.
        only: Take the cases whose name or book holds one of these texts.
    """
    for case in find_cases(folders, only):
        print(f"wrote {write_aged_case(case, output).name}", flush=True)


def write_aged_case(case: Case, parent: Path) -> Path:
    folder = parent / f"{case.name}-aged"
    folder.mkdir(parents=True, exist_ok=True)
    if case.truth:
        shutil.copyfile(case.truth, folder / case.truth.name)
    facts = case.facts.model_dump(exclude_defaults=True) | {"book": f"{case.book}-aged"}
    (folder / "case.json").write_text(json.dumps(facts, indent=2) + "\n")
    dice = np.random.default_rng(zlib.crc32(case.name.encode()))
    pages = (page for source in case.inputs for page in pymupdf.open(source).pages())
    for number, page in enumerate(pages, 1):
        drawn = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
        image = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
        aged = _scanned(_worn(image, dice), dice)
        cv2.imwrite(folder / f"input-{number:02}.jpg", aged, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return folder


def _worn(image: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    """The ink spreads in some patches and thins in others, and the paper has specks."""
    height, width = image.shape
    patches = cv2.resize(dice.uniform(0.6, 2.2, (height // 60, width // 60)), (width, height))
    worn = 255 * (cv2.GaussianBlur(image, (0, 0), 0.5) / 255) ** patches
    for x, y in dice.integers((width, height), size=(SPECKS_A_PAGE, 2)).tolist():
        cv2.circle(worn, (x, y), 1, (dice.uniform(0, 150),), cv2.FILLED)
    return worn


def _scanned(image: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    height, width = image.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), dice.uniform(-1, 1), 1)
    turned = cv2.warpAffine(image, turn, (width, height), borderValue=(255,))
    blurred = cv2.GaussianBlur(turned, (0, 0), dice.uniform(0.5, 0.9))
    return np.clip(25 + 0.85 * blurred + dice.normal(0, 6, image.shape), 0, 255).astype(np.uint8)
