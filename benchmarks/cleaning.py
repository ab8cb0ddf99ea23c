"""Spoil real pages in known ways, clean them, and count how many come back level and with the same layout.

python benchmarks/cleaning.py FILE... [--kinds photo book_page] [--seed 1] [--keep FOLDER]
"""

import argparse
import sys
from pathlib import Path

import cv2
import numpy as np

from scorewright.ingest.preparing.decode import inspect_source, read_source_page
from scorewright.ingest.preparing.page import laid_out
from scorewright.ingest.sources.source_page import SourcePage

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.distortions import KINDS, straying

# Large pages are tried smaller, since a distorted spread has several times their pixels.
MAX_PIXELS = 11_000_000


def shape(layout):
    return [(len(system.staves), len(system.bars)) for system in layout.systems]


def flat_page(path):
    page, layout = laid_out(read_source_page(path, inspect_source(path, None), 1, None))[1][0]
    return (page.image, layout) if layout.systems and page.image.size <= MAX_PIXELS else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--kinds", nargs="+", default=[kind.__name__ for kind in KINDS])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="save each distorted and cleaned page here")
    arguments = parser.parse_args()
    rows = {kind: [] for kind in KINDS if kind.__name__ in arguments.kinds}
    for path in arguments.files:
        if not (flat := flat_page(path)):
            continue
        page, truth = flat
        for kind, results in rows.items():
            name = f"{path.parent.name}-{path.stem}-{kind.__name__}"
            picture = kind(page, np.random.default_rng([arguments.seed, *name.encode()]))
            found = laid_out(SourcePage(picture.image, (1, 1)))[1]
            level, upright = np.max([straying(clean, picture, truth, page.shape[1]) for clean, _ in found], axis=0)
            same = [shape(layout) for _, layout in found] == [shape(truth)] * picture.pages
            results.append((same, level, upright))
            if not same or level > 0.3 or upright > 0.5:
                print(
                    f"{name}: level {level:.2f}, upright {upright:.2f}, pages {len(found)}, same layout {same}",
                    flush=True,
                )
                if arguments.keep:
                    cv2.imwrite(str(arguments.keep / f"{name}.png"), picture.image)
                    cv2.imwrite(str(arguments.keep / f"{name}-clean.png"), found[0][0].image)
    print("kind            same layout  off level in staff spaces: median, worst")
    for kind, results in rows.items():
        same, level, _ = np.array(results).T
        print(f"{kind.__name__:15} {int(same.sum()):4}/{len(same):<7} {np.median(level):.2f}  {level.max():.2f}")


if __name__ == "__main__":
    main()
