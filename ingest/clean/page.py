"""From a decoded sheet to its clean page, or the two of a spread."""

from dataclasses import dataclass, field

import numpy as np

from scorewright.ingest.clean.warp import Gray, Warp
from scorewright.ingest.sources.sheet import Sheet


@dataclass
class CleanPage:
    image: Gray
    # Into the sheet's image.
    warp: Warp
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def upside_down(self) -> "CleanPage":
        image = np.ascontiguousarray(self.image[::-1, ::-1])
        return CleanPage(image, self.warp.upside_down(), [*self.steps, "turned upright"], self.warnings)


def clean_sheet(sheet: Sheet) -> tuple[Sheet, list[CleanPage]]:
    return sheet, [CleanPage(sheet.image, Warp.scaling(sheet.image, 1))]
