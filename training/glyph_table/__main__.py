"""Build omr/pdf/glyphs/shapes.npz from open fonts, or with --measure say how well each font is read without itself.

Needs the test extra, `scripts/environment.py` to have installed webmscore, and LilyPond, abcm2ps and Ghostscript.
"""

import argparse
import dataclasses
import math
from collections import Counter
from pathlib import Path

import numpy as np

from scorewright.omr.model.symbols import union
from scorewright.omr.pdf.content.outline import Contour
from scorewright.omr.pdf.glyphs import shapes
from scorewright.omr.pdf.glyphs.descriptor import describe
from scorewright.omr.pdf.glyphs.shapes import TABLE, Likeness, Table
from training.glyph_table.sources import Sample, all_samples

SEED = 5
VARIANTS = 4
DIMENSIONS = 56
# The share of the mean variance added in every direction, so that none is trusted on too few examples.
SHRINKAGE = 0.5


def varied(sample: Sample, random: np.random.Generator) -> np.ndarray:
    """The descriptor of the glyph as another designer might have drawn it."""
    box = union(contour.box for contour in sample.contours)
    stretch, slant, bend_x, bend_y = random.normal(0, [0.08, 0.04, 0.1, 0.1])

    def moved(point: complex) -> complex:
        x, y = (point.real - box.left) / box.width, (point.imag - box.top) / box.height
        x, y = (x + bend_x * x * (1 - x)) * box.width, (y + bend_y * y * (1 - y)) * box.height
        return complex(x * math.exp(stretch) + slant * y, y)

    contours = [Contour([moved(point) for point in c.points], c.curved, c.closed) for c in sample.contours]
    return describe(
        contours, sample.filled, sample.pen + random.choice([0, 0, 0.03, 0.05]) * max(box.width, box.height)
    )


def build(samples: list[Sample], plain: np.ndarray, variants: np.ndarray) -> Table:
    """Distances are taken after shrinking the directions in which one glyph differs from font to font."""
    labels, fonts = (np.array([getattr(sample, key) for sample in samples]) for key in ("label", "font"))
    letter = np.array([sample.letter for sample in samples])
    pairs = []
    for row in range(len(samples)):
        others = np.flatnonzero((labels == labels[row]) & (fonts != fonts[row]) & (letter == letter[row]))
        nearest = others[np.argsort(np.linalg.norm(plain[others] - plain[row], axis=1))[:3]]
        pairs += [(row, other, rank) for rank, other in enumerate(nearest)]
    first, second, rank = np.array(pairs).T
    between = plain[first] - plain[second]
    differences = np.concatenate([between, between[~letter[first]], *(variants - plain[:, None])])
    scatter = differences.T @ differences / len(differences)
    values, vectors = np.linalg.eigh(scatter)
    whitening = vectors / np.sqrt(values + SHRINKAGE * values.mean())
    spread = np.concatenate([plain, plain[~letter]]) @ whitening
    projection = whitening @ np.linalg.svd(spread - spread.mean(axis=0), full_matrices=False)[2][:DIMENSIONS].T
    projection /= np.median(np.linalg.norm(between[(rank == 0) & ~letter[first]] @ projection, axis=1))
    projection = projection.astype(np.float16).astype(np.float32)
    boxes = np.array([sample.box for sample in samples], np.float32)
    advances = np.array([sample.advance for sample in samples], np.float32)
    styles = (np.array([getattr(sample, key) for sample in samples]) for key in ("italic", "bold"))
    return Table(projection, plain @ projection, labels, boxes, advances, letter, *styles)


def measure(samples: list[Sample], plain: np.ndarray, variants: np.ndarray) -> None:
    for font in sorted({sample.font for sample in samples if not sample.letter}):
        kept = [row for row, sample in enumerate(samples) if sample.font != font]
        table = build([samples[row] for row in kept], plain[kept], variants[kept])
        outcomes = [
            (sample.label, Likeness(plain[row], math.hypot(sample.box.width, sample.box.height), table).guess.label)
            for row, sample in enumerate(samples)
            if sample.font == font and sample.common
        ]
        wrong = Counter(f"{truth} as {read}" for truth, read in outcomes if truth != read)
        print(f"{font}: {len(outcomes) - wrong.total()} of {len(outcomes)}", *wrong, sep="; ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", action="store_true")
    options = parser.parse_args()
    random = np.random.default_rng(SEED)
    samples = sorted(all_samples(), key=lambda sample: sample.label)
    plain = np.array([describe(sample.contours, sample.filled, sample.pen) for sample in samples])
    variants = np.array([[varied(sample, random) for _ in range(VARIANTS)] for sample in samples])
    if options.measure:
        measure(samples, plain, variants)
        return
    arrays = dataclasses.asdict(build(samples, plain, variants))
    target = Path(shapes.__file__).with_name(TABLE)
    np.savez_compressed(
        target, **{key: a.astype(np.float16) if a.dtype.kind == "f" else a for key, a in arrays.items()}
    )
    print(f"{target}: {len(samples)} glyphs, {target.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
