"""Turn cases of exported PDFs into scans, for measuring the scan reader on modern prints.

    python benchmarks/scan_cases.py CASES OUTPUT [--every 3]

Each page is drawn at 200 dpi, turned by up to a degree, blurred, given noise and saved as a JPEG. The seed is the
case's name.
"""

import argparse
import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
import pymupdf

DPI, JPEG_QUALITY = 200, 60


def scanned(page, dice):
    drawn = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    image = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
    turn = cv2.getRotationMatrix2D((drawn.width / 2, drawn.height / 2), dice.uniform(-1, 1), 1)
    image = cv2.warpAffine(image, turn, (drawn.width, drawn.height), borderValue=255)
    image = cv2.GaussianBlur(image, (0, 0), dice.uniform(0.5, 0.9))
    return (25 + 0.85 * image + dice.normal(0, 6, image.shape)).clip(0, 255).astype(np.uint8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one case in so many")
    options = parser.parse_args()
    for source in sorted(options.cases.glob("*/input.pdf"))[:: options.every]:
        case = options.output / source.parent.name
        shutil.copytree(source.parent, case, ignore=shutil.ignore_patterns("input*"), dirs_exist_ok=True)
        dice = np.random.default_rng(zlib.crc32(case.name.encode()))
        for number, page in enumerate(pymupdf.open(source), 1):
            cv2.imwrite(case / f"input-{number:02}.jpg", scanned(page, dice), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))


if __name__ == "__main__":
    main()
