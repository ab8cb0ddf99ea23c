"""Draw training tiles with their labels.

    python -m training.detector.preview OUTPUT.png PDF...

Needs what training needs, but for torch.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from scorewright.omr.scan.network.classes import CLASSES, PIXELS_A_SPACE
from training.detector.everyday_shapes import load_everyday_shapes
from training.detector.glyph_shapes import Picture, load_glyph_shapes
from training.detector.samples import Sample, Samples
from training.detector.scene import read_scenes

COLUMNS, ROWS, ZOOM = 4, 4, 2.5
_RED, _BLUE = (0, 0, 220), (230, 140, 0)


def with_labels(sample: Sample) -> Picture:
    picture = cv2.cvtColor(cv2.resize(255 - sample.ink, None, fx=ZOOM, fy=ZOOM), cv2.COLOR_GRAY2BGR)
    for label in (label for label in sample.labels if "name" in label.choices):
        middle, half = np.array((label.x, label.y)), np.array((label.width, label.height)) * PIXELS_A_SPACE / 2
        corner, opposite = np.rint(ZOOM * np.array((middle - half, middle + half))).astype(int).tolist()
        cv2.rectangle(picture, corner, opposite, _BLUE)
        if (name := CLASSES[label.choices["name"]]) != "head-black":
            cv2.putText(picture, name, (max(corner[0], 0), corner[1] - 2), cv2.FONT_HERSHEY_PLAIN, 0.8, _RED)
    return np.pad(picture, ((2, 2), (2, 2), (0, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("pdfs", type=Path, nargs="+", help="exported PDFs, whose layouts the tiles take")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (scenes := [scene for pdf in options.pdfs for scene in read_scenes(pdf)]):
        parser.error("these PDFs yield no page of music")
    samples = Samples(scenes, load_glyph_shapes() | load_everyday_shapes(), options.seed)
    rows = [np.hstack([with_labels(samples.draw()) for _ in range(COLUMNS)]) for _ in range(ROWS)]
    cv2.imwrite(str(options.output), np.vstack(rows))


if __name__ == "__main__":
    main()
