"""From a source page to its clean page, or the two of a spread. Each is resampled only once."""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from scorewright.ingest.arrays import Gray, shrink
from scorewright.ingest.clean.borders import paper_box
from scorewright.ingest.clean.estimate import Estimate, estimate_staves
from scorewright.ingest.clean.level import NOTABLE_SKEW_DEGREES, VIEW_SPACE_PX, Levelled, level_page
from scorewright.ingest.clean.light import Lighting, evened, is_dithered, measure_lighting, on_white, with_full_contrast
from scorewright.ingest.clean.spread import find_gutter
from scorewright.ingest.clean.warp import Warp
from scorewright.ingest.sources.source_page import SourcePage

# A page keeps its size if its staff space is in the first range, and is otherwise brought into the second.
KEPT_SPACE_PX = (16, 28)
TARGET_SPACE_PX = (18, 24)
# Below this a dot or a ledger line can fall between the pixels.
LOW_SPACE_PX = 9
# On a smaller picture this blur would begin to fill half notes.
DITHER_BLUR_PX = 1.2
MIN_DITHERED_SIDE = 2200
MAX_PAGE_PIXELS = 40_000_000
# A page without staves is taken to be this many staff spaces long, as A4 is.
USUAL_LONG_SIDE_SP = 170
# With this length of staff the page has music, and not just an ornament on a cover.
SURE_EVIDENCE_SP = 60
INVISIBLE_SKEW_DEGREES = 0.05
# Smaller changes are not reported.
NOTABLE_GAIN = 1.4
NOTABLE_CROP = 0.03

FACING_PAGE = "staves that run out of the picture were left out, as part of the facing page"


@dataclass
class CleanPage:
    image: Gray
    # Maps this page to the source page's image.
    warp: Warp
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # False for a photo taken at a slant, whose pixels have no one size on paper.
    to_scale: bool = True
    # Whether cleaning saw staves, even if the layout then finds none.
    shows_staves: bool = False

    def upside_down(self) -> "CleanPage":
        image = np.ascontiguousarray(self.image[::-1, ::-1])
        return replace(self, image=image, warp=self.warp.upside_down(), steps=[*self.steps, "turned upright"])


@dataclass
class _Evened:
    """The source page as dark on white, reduced by `factor`."""

    image: Gray
    factor: int
    lighting: Lighting
    steps: list[str]


def clean_source_page(source: SourcePage) -> tuple[SourcePage, list[CleanPage]]:
    """Returns the clean pages with their source page, which is rendered again if its staves need another size."""
    source, estimate = _at_best_size(source)
    if _is_clean_already(source, estimate):
        height, width = source.image.shape
        warp = Warp.affine(width, height, np.eye(2, 3))
        return source, [CleanPage(source.image, warp, shows_staves=estimate.evidence >= SURE_EVIDENCE_SP)]
    space = estimate.space or max(source.image.shape) / USUAL_LONG_SIDE_SP
    even = _even(source, estimate, space)
    quarter = 90 * round(estimate.degrees / 90)
    if quarter:
        even.steps.append("turned from its side")
    if (skew := abs(estimate.degrees - quarter)) >= NOTABLE_SKEW_DEGREES:
        even.steps.append(f"straightened by {skew:.1f} degrees")
    # Slight skew is left to the levelling, which measures it better and may find that there is none.
    start = Warp.turning(even.image, estimate.degrees if skew > 1 else quarter)
    whole = level_page(even.image, start.resized(VIEW_SPACE_PX * even.factor / space)) if estimate.space else None
    if not whole:
        turned = Warp.turning(even.image, estimate.degrees if skew > INVISIBLE_SKEW_DEGREES else quarter)
        return source, [_without_staves(even, turned.resized(max(1, KEPT_SPACE_PX[0] * even.factor / space)))]

    pages = _pages_of(even, whole)
    for page in pages:
        page.shows_staves = estimate.evidence >= SURE_EVIDENCE_SP
        if FACING_PAGE in page.steps:
            page.warnings.append(FACING_PAGE)
        # A fax is as coarse as its coarser direction.
        if (true_space := space / source.stretch) < LOW_SPACE_PX:
            page.warnings.append(
                f"low resolution ({true_space:.0f} pixels between staff lines): dots and accidentals may be misread; "
                "a scan at 300 dpi would be safer"
            )
    return source, pages


def _at_best_size(source: SourcePage) -> tuple[SourcePage, Estimate]:
    if not source.drawn and max(source.image.shape) >= MIN_DITHERED_SIDE and is_dithered(source.image):
        image = cv2.GaussianBlur(source.image, (0, 0), DITHER_BLUR_PX)
        source = replace(source, image=image, redraw=None, steps=[*source.steps, "dithering smoothed"])
    estimate = estimate_staves(source.image)
    if not (source.redraw and estimate.space):
        return source, estimate
    if estimate.space >= KEPT_SPACE_PX[0] and (estimate.space <= KEPT_SPACE_PX[1] or not source.drawn):
        return source, estimate
    redrawn = source.redraw(float(np.clip(estimate.space, *TARGET_SPACE_PX)) / estimate.space)
    return redrawn, replace(estimate, space=estimate.space * len(redrawn.image) / len(source.image))


def _is_clean_already(source: SourcePage, estimate: Estimate) -> bool:
    """Whether the page is as notation programs export it: drawn, upright, level, on white and of a good size."""
    height, width = source.image.shape
    return (
        source.drawn
        and height > width
        and abs(estimate.degrees) < INVISIBLE_SKEW_DEGREES
        and KEPT_SPACE_PX[0] <= (estimate.space or 0) <= KEPT_SPACE_PX[1]
        and bool(np.mean(source.image[::16, ::16] == 255) > 0.5)
    )


def _even(source: SourcePage, estimate: Estimate, space: float) -> _Evened:
    factor = max(1, min(int(space / KEPT_SPACE_PX[0]), *source.image.shape))
    image, steps = shrink(source.image, factor), []
    if estimate.negative:
        image = np.invert(image)
        steps.append("inverted from a negative")
    lighting = measure_lighting(image, space / factor)
    if lighting.is_uneven:
        steps.append("lighting evened")
    return _Evened(evened(image, lighting), factor, lighting, steps)


def _pages_of(even: _Evened, whole: Levelled) -> list[CleanPage]:
    """The page, or the halves of a spread. Each half is levelled again, since facing pages lie differently."""
    paper = paper_box(even.image, even.lighting, whole)
    if gutter := find_gutter(even.image, whole, paper):
        left, right = (0, gutter.x), (gutter.x, whole.warp.width)
        sides = {"left": [left], "right": [right], "both": [left, right]}[gutter.keep]
        starts = [whole.warp.cropped(left, 0, right, whole.warp.height) for left, right in sides]
        halves = [half.after(whole) for start in starts if (half := level_page(even.image, start))]
        step = "split from a two-page spread" if len(sides) == 2 else FACING_PAGE
        if len(halves) == len(sides):
            return [_finished(even, half, paper_box(even.image, even.lighting, half), [step]) for half in halves]
    return [_finished(even, whole, paper, [])]


def _finished(even: _Evened, page: Levelled, paper: tuple[int, int, int, int], steps: list[str]) -> CleanPage:
    steps = [*even.steps, *steps]
    if page.slanted:
        steps.append("perspective corrected")
    if page.curved:
        steps.append("curved page flattened")
    left, top, right, bottom = paper
    warp = page.warp.cropped(left, top, right, bottom)
    if warp.width * warp.height < (1 - NOTABLE_CROP) * page.warp.width * page.warp.height:
        steps.append("borders cut")
    own_space = page.space / warp.scale
    space = float(np.clip(own_space, *TARGET_SPACE_PX))
    if KEPT_SPACE_PX[0] <= own_space <= KEPT_SPACE_PX[1]:
        space = own_space
    scale = min(space / page.space, math.sqrt(MAX_PAGE_PIXELS / (warp.width * warp.height)))
    warp = warp.resized(scale).snapped()
    if space != own_space or even.factor > 1:
        steps.append(f"scaled from {own_space * even.factor:.0f} to {scale * page.space:.0f} pixels a staff space")
    music = (np.array(page.music) - (left, top, left, top)) * scale
    image, gain = with_full_contrast(warp.apply(even.image), tuple(music.tolist()), scale * page.space)
    if gain > NOTABLE_GAIN:
        steps.append("pale ink darkened")
    return CleanPage(image, Warp(warp.width, warp.height, warp.mesh * even.factor), steps, to_scale=not page.slanted)


def _without_staves(even: _Evened, warp: Warp) -> CleanPage:
    image = on_white(warp.apply(even.image))
    return CleanPage(image, Warp(warp.width, warp.height, warp.mesh * even.factor), even.steps)
