"""From one sheet of an input file to its page, or a spread's two: images on disk and records for the manifest."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from scorewright.core.errors import InputError
from scorewright.core.files import replacing, write_atomically
from scorewright.ingest.clean.page import CleanPage, clean_sheet
from scorewright.ingest.clean.warp import Gray, Warp
from scorewright.ingest.layout.detect import find_layout
from scorewright.ingest.layout.model import PageLayout
from scorewright.ingest.layout.orientation import upside_down_score
from scorewright.ingest.manifest import Page, Source, Transform
from scorewright.ingest.sources.decode import read_sheet
from scorewright.ingest.sources.sheet import Sheet

# A picture with less pure white and black than this is a photo or a grey scan, which PNG stores slowly and large.
PLAIN_SHARE = 0.8
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]


def prepare_sheet(folder: Path, source: Source, pending: Page, password: str | None) -> list[Page]:
    original = folder / source.original
    if not original.is_file():
        raise InputError(
            f"{source.original} is missing from the working directory; run `prepare` on {source.name} again"
        )
    sheet, found = laid_out(read_sheet(original, source, pending.source_page, password), turn=pending.turned)
    if sheet.damage and not any(layout.systems for _, layout in found):
        raise InputError(f"{pending.origin} is damaged ({sheet.damage}); download or copy the file again")

    stem = f"pages/{pending.sheet:04}"
    unchanged = np.array_equal(found[0][0].image, sheet.image) and len(found) == 1
    rendered = f"{stem}.png" if unchanged else _write_rendered(folder, stem, sheet.image)
    pages = []
    for half, (clean, layout) in zip(("a", "b") if len(found) == 2 else ("",), found, strict=True):
        damage = (
            [f"the file is damaged here ({sheet.damage}), so part of the page may be missing"] if sheet.damage else []
        )
        page = replace(
            pending,
            id=pending.id + half,
            state="ready",
            rendered=rendered,
            enhanced=_write_image(folder, f"{stem}{half}.png", clean.image),
            width=clean.warp.width,
            height=clean.warp.height,
            dpi=round(sheet.dpi * clean.warp.scale, 2) if sheet.dpi and clean.to_scale else None,
            transform=_write_transform(folder, f"{stem}{half}.mesh.npy", clean.warp, sheet),
            steps=sheet.steps + clean.steps,
            warnings=damage + (clean.warnings if layout.kind in ("music", "unreadable") else []),
            kind=layout.kind,
            systems=layout.systems,
            doubts=layout.doubts,
        )
        pages.append(page)
    return pages


def laid_out(sheet: Sheet, *, turn: bool = False) -> tuple[Sheet, list[tuple[CleanPage, PageLayout]]]:
    """The sheet's clean, upright pages with their layouts, and the rendering of it that they map into."""
    sheet, cleaned = clean_sheet(sheet)
    return sheet, _upright([(page, _layout(page)) for page in cleaned], turn)


def _layout(page: CleanPage) -> PageLayout:
    layout = find_layout(page.image)
    # Music is never skipped as text: a page with glimpses of staves is reported, and can be read by region.
    return replace(layout, kind="unreadable") if page.shows_staves and not layout.systems else layout


def _upright(found: list[tuple[CleanPage, PageLayout]], contrary: bool) -> list[tuple[CleanPage, PageLayout]]:
    """The halves of a spread turn together, and change places when they do."""
    score = sum(upside_down_score(page.image, layout) for page, layout in found if layout.systems)
    if (score > 0) == contrary:
        return found
    turned = [page.upside_down() for page, _ in reversed(found)]
    return [(page, _layout(page)) for page in turned]


def _write_rendered(folder: Path, stem: str, image: Gray) -> str:
    sample = image[::7, ::7]
    if np.mean((sample == 0) | (sample == 255)) < PLAIN_SHARE and max(image.shape) < 65_000:
        return _write_image(folder, f"{stem}.rendered.jpg", image, _JPEG)
    return _write_image(folder, f"{stem}.rendered.png", image)


def _write_image(folder: Path, name: str, image: Gray, options: list[int] | None = None) -> str:
    write_atomically(folder / name, cv2.imencode(Path(name).suffix, image, options or [])[1].tobytes())
    return name


def _write_transform(folder: Path, name: str, warp: Warp, sheet: Sheet) -> Transform:
    to_original = Warp(warp.width, warp.height, warp.mesh * sheet.unit)
    matrix = (np.round(to_original.matrix, 8) + 0.0).tolist()
    if warp.is_affine:
        return Transform(matrix)
    with replacing(folder / name) as temporary:
        np.save(temporary, to_original.mesh.astype(np.float32))
    return Transform(matrix, name)
