"""Draw training tiles with their labels, the signs that the shipped network lacks included.

    python -m training.detector.preview OUTPUT.png PDF...

Needs what training needs, but for torch. New signs are outlined in red and named, and the others in blue.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from scorewright.omr.scan.network.classes import PIXELS_A_SPACE
from training.detector.glyph_shapes import Picture, load_glyph_shapes
from training.detector.new_shapes import load_new_shapes
from training.detector.samples import Sample, Samples
from training.detector.scene import read_scenes
from training.detector.sign_names import NEW_SIGNS

COLUMNS, ROWS, ZOOM = 4, 4, 2.5
_RED, _BLUE = (0, 0, 220), (230, 140, 0)


def with_labels(sample: Sample) -> Picture:
    picture = cv2.cvtColor(cv2.resize(255 - sample.ink, None, fx=ZOOM, fy=ZOOM), cv2.COLOR_GRAY2BGR)
    for sign in sample.signs:
        middle, half = np.array((sign.x, sign.y)), np.array((sign.width, sign.height)) * PIXELS_A_SPACE / 2
        corner, opposite = np.rint(ZOOM * np.array((middle - half, middle + half))).astype(int).tolist()
        is_new = sign.name in NEW_SIGNS or sign.is_small
        cv2.rectangle(picture, corner, opposite, _RED if is_new else _BLUE)
        if is_new:
            text = "small" if sign.is_small else sign.name
            cv2.putText(picture, text, (max(corner[0], 0), corner[1] - 2), cv2.FONT_HERSHEY_PLAIN, 0.8, _RED)
    return np.pad(picture, ((2, 2), (2, 2), (0, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("pdfs", type=Path, nargs="+", help="exported PDFs, whose layouts the tiles take")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (scenes := [scene for pdf in options.pdfs for scene in read_scenes(pdf)]):
        parser.error("these PDFs yield no page of music")
    samples = Samples(scenes, load_glyph_shapes() | load_new_shapes(), options.seed, new_signs=True)
    rows = [np.hstack([with_labels(samples.draw()) for _ in range(COLUMNS)]) for _ in range(ROWS)]
    cv2.imwrite(str(options.output), np.vstack(rows))


if __name__ == "__main__":
    main()
