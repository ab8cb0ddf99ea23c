"""How well `prepare` cleans pages that a simulated camera or scanner has distorted."""

from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Annotated

import cv2
import numpy as np
from cyclopts import Parameter
from support.distortions import KINDS, straying

from scorewright.core.errors import UsageError
from scorewright.ingest.layout.model import PageLayout
from scorewright.ingest.preparing.decode import inspect_source, read_source_page
from scorewright.ingest.preparing.page import laid_out
from scorewright.ingest.sources.source_page import SourcePage

DISTORTIONS = {kind.__name__: kind for kind in KINDS}
# Larger pages are left out, since a distorted spread has several times their pixels.
MAX_PIXELS = 11_000_000
# A page whose staves or barlines stray further is listed.
MAX_OFF_LEVEL_SP, MAX_OFF_UPRIGHT_SP = 0.3, 0.5


def cleaning(
    files: list[Path],
    /,
    *,
    kinds: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = tuple(DISTORTIONS),
    seed: int = 0,
    keep: Path | None = None,
) -> None:
    """Distort real pages, clean them, and count those that come back level and with the same layout.

    Args:
        files: PDFs or pictures, of which the first pages are taken.
        kinds: The distortions to try.
        seed: For the distortions.
        keep: Save each page that is listed in this folder, distorted and cleaned.
    """
    if unknown := set(kinds) - set(DISTORTIONS):
        raise UsageError(f"there is no distortion {min(unknown)}; choose from {', '.join(DISTORTIONS)}")
    same_layouts, off_levels = defaultdict(list), defaultdict(list)
    for path in files:
        flat, truth = laid_out(read_source_page(path, inspect_source(path, None), 1, None))[1][0]
        if not truth.systems or flat.image.size > MAX_PIXELS:
            print(f"{path}: left out, since its first page is too large or has no music")
            continue
        for kind in kinds:
            name = f"{path.parent.name}-{path.stem}-{kind}"
            picture = DISTORTIONS[kind](flat.image, np.random.default_rng([seed, *name.encode()]))
            found = laid_out(SourcePage(picture.image, (1, 1)))[1]
            level, upright = np.max([straying(page, picture, truth, flat.image.shape[1]) for page, _ in found], axis=0)
            is_same = [_counts(layout) for _, layout in found] == [_counts(truth)] * picture.pages
            same_layouts[kind].append(is_same)
            off_levels[kind].append(level)
            if not is_same or level > MAX_OFF_LEVEL_SP or upright > MAX_OFF_UPRIGHT_SP:
                print(f"{name}: level {level:.2f}, upright {upright:.2f}, pages {len(found)}, same layout {is_same}")
                if keep:
                    keep.mkdir(parents=True, exist_ok=True)
                    cv2.imwrite(keep / f"{name}.png", picture.image)
                    cv2.imwrite(keep / f"{name}-clean.png", found[0][0].image)
    print("kind            same layout  off level in staff spaces: median, worst")
    for kind, same in same_layouts.items():
        print(f"{kind:15} {sum(same):4}/{len(same):<7} {median(off_levels[kind]):.2f}  {max(off_levels[kind]):.2f}")


def _counts(layout: PageLayout) -> list[tuple[int, int]]:
    return [(len(system.staves), len(system.bars)) for system in layout.systems]
