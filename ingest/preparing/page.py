"""From one sheet of an input file to its page, or a spread's two: images on disk and records for the manifest."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from scorewright.core.errors import InputError
from scorewright.ingest.clean.page import CleanPage, clean_sheet
from scorewright.ingest.clean.warp import Gray, Warp
from scorewright.ingest.layout.detect import find_layout
from scorewright.ingest.layout.model import PageLayout
from scorewright.ingest.layout.orientation import upside_down_score
from scorewright.ingest.preparing.decode import read_sheet
from scorewright.ingest.records.manifest import Page, Source, Transform
from scorewright.ingest.records.own_files import digest_of, write_beside
from scorewright.ingest.sources.source_page import Sheet

# A picture with less pure white and black than this is a photo or a grey scan, which PNG stores slowly and large.
PLAIN_SHARE = 0.8
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]

# Takes a file's usual name and its content, and returns the name that it got.
_Write = Callable[[str, bytes], str]


def prepare_sheet(folder: Path, source: Source, pending: Page, password: str | None) -> list[Page]:
    original = folder / source.original
    if not original.is_file():
        raise InputError(
            f"{source.original} is missing from the working directory; prepare {source.name} into it again"
        )
    try:
        sheet, found = laid_out(read_sheet(original, source, pending.source_page, password), turn=pending.turned)
    except InputError as error:
        # The message goes into the manifest, and a decoder's may quote the path.
        raise type(error)(str(error).replace(str(original), source.original)) from error
    if sheet.damage and not any(layout.systems for _, layout in found):
        raise InputError(f"{pending.origin} is damaged ({sheet.damage}); download or copy the file again")

    def write(name: str, content: bytes) -> str:
        return f"pages/{write_beside(folder / 'pages' / name, content, like=original).name}"

    stem = f"{pending.sheet:04}"
    unchanged = np.array_equal(found[0][0].image, sheet.image) and len(found) == 1
    rendered = None if unchanged else _write_rendered(write, stem, sheet.image)
    pages = []
    for half, (clean, layout) in zip(("a", "b") if len(found) == 2 else ("",), found, strict=True):
        damage = (
            [f"the file is damaged here ({sheet.damage}), so part of the page may be missing"] if sheet.damage else []
        )
        enhanced = _write_image(write, f"{stem}{half}.png", clean.image)
        page = replace(
            pending,
            id=pending.id + half,
            state="ready",
            rendered=rendered or enhanced,
            enhanced=enhanced,
            width=clean.warp.width,
            height=clean.warp.height,
            dpi=round(sheet.dpi * clean.warp.scale, 2) if sheet.dpi and clean.to_scale else None,
            transform=_write_transform(write, f"{stem}{half}.mesh.npy", clean.warp, sheet),
            steps=sheet.steps + clean.steps,
            warnings=damage + (clean.warnings if layout.kind in ("music", "unreadable") else []),
            kind=layout.kind,
            systems=layout.systems,
            doubts=layout.doubts,
        )
        page.digests = {name: digest_of(folder / name) for name in page.files}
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


def _write_rendered(write: _Write, stem: str, image: Gray) -> str:
    sample = image[::7, ::7]
    if np.mean((sample == 0) | (sample == 255)) < PLAIN_SHARE and max(image.shape) < 65_000:
        return _write_image(write, f"{stem}.rendered.jpg", image, _JPEG)
    return _write_image(write, f"{stem}.rendered.png", image)


def _write_image(write: _Write, name: str, image: Gray, options: list[int] | None = None) -> str:
    return write(name, cv2.imencode(Path(name).suffix, image, options or [])[1].tobytes())


def _write_transform(write: _Write, name: str, warp: Warp, sheet: Sheet) -> Transform:
    to_original = Warp(warp.width, warp.height, warp.mesh * sheet.unit)
    matrix = (np.round(to_original.matrix, 8) + 0.0).tolist()
    if warp.is_affine:
        return Transform(matrix)
    np.save(content := io.BytesIO(), to_original.mesh.astype(np.float32))
    return Transform(matrix, write(name, content.getvalue()))
