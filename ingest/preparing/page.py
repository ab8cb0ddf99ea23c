"""Preparing one source page: cleaning it, finding its layout, and writing its images."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from scorewright.core.errors import InputError
from scorewright.ingest.arrays import Gray
from scorewright.ingest.clean.page import CleanPage, clean_source_page
from scorewright.ingest.clean.warp import Warp
from scorewright.ingest.layout.detect import find_layout
from scorewright.ingest.layout.model import PageLayout
from scorewright.ingest.layout.orientation import upside_down_score
from scorewright.ingest.preparing.decode import read_source_page
from scorewright.ingest.records.manifest import Page, Source, Transform
from scorewright.ingest.records.own_files import digest_of, write_without_replacing
from scorewright.ingest.sources.source_page import SourcePage

# A picture with less pure white and black than this is a photo or a grey scan, which PNG stores slowly and large.
PLAIN_SHARE = 0.8
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]

# Takes a file's usual name and its content, and returns the name that it got.
_Write = Callable[[str, bytes], str]


def prepare_source_page(folder: Path, source: Source, pending: Page, password: str | None) -> list[Page]:
    original = folder / source.original
    if not original.is_file():
        raise InputError(
            f"{source.original} is missing from the working directory; prepare {source.name} into it again"
        )
    try:
        source_page, found = laid_out(
            read_source_page(original, source, pending.source_page, password), turn=pending.turned
        )
    except InputError as error:
        # The message goes into the manifest, and a decoder's may quote the path.
        raise type(error)(str(error).replace(str(original), source.original)) from error
    if source_page.damage and not any(layout.systems for _, layout in found):
        raise InputError(f"{pending.origin} is damaged ({source_page.damage}); download or copy the file again")

    def write(name: str, content: bytes) -> str:
        return f"pages/{write_without_replacing(folder / 'pages' / name, content, like=original).name}"

    stem = f"{pending.number:04}"
    unchanged = np.array_equal(found[0][0].image, source_page.image) and len(found) == 1
    rendered = None if unchanged else _write_rendered(write, stem, source_page.image)
    warning = f"the file is damaged here ({source_page.damage}), so part of the page may be missing"
    damage = [warning] if source_page.damage else []
    pages = []
    for half, (clean, layout) in zip(("a", "b") if len(found) == 2 else ("",), found, strict=True):
        enhanced = _write_image(write, f"{stem}{half}.png", clean.image)
        page = replace(
            pending,
            id=pending.id + half,
            state="ready",
            rendered=rendered or enhanced,
            enhanced=enhanced,
            width=clean.warp.width,
            height=clean.warp.height,
            dpi=round(source_page.dpi * clean.warp.scale, 2) if source_page.dpi and clean.to_scale else None,
            transform=_write_transform(write, f"{stem}{half}.mesh.npy", clean.warp, source_page),
            steps=source_page.steps + clean.steps,
            warnings=damage + (clean.warnings if layout.kind in ("music", "unreadable") else []),
            kind=layout.kind,
            systems=layout.systems,
            doubts=layout.doubts,
        )
        page.digests = {name: digest_of(folder / name) for name in page.files}
        pages.append(page)
    return pages


def laid_out(source_page: SourcePage, *, turn: bool = False) -> tuple[SourcePage, list[tuple[CleanPage, PageLayout]]]:
    """The source page as finally rendered, and its clean, upright pages with their layouts."""
    source_page, cleaned = clean_source_page(source_page)
    return source_page, _upright([(page, _layout(page)) for page in cleaned], source_page.is_upright, turn)


def _layout(page: CleanPage) -> PageLayout:
    layout = find_layout(page.image)
    # Music is never skipped as text: a page on which cleaning saw staves is reported, and can be read by region.
    return replace(layout, kind="unreadable") if page.shows_staves and not layout.systems else layout


def _upright(
    found: list[tuple[CleanPage, PageLayout]], is_known_upright: bool, contrary: bool
) -> list[tuple[CleanPage, PageLayout]]:
    """Turn the pages if they are upside down, or with `contrary` if not. A spread's halves then change places."""
    score = sum(upside_down_score(page.image, layout) for page, layout in found if layout.systems)
    if (score > 0 and not is_known_upright) == contrary:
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


def _write_transform(write: _Write, name: str, warp: Warp, source_page: SourcePage) -> Transform:
    to_original = Warp(warp.width, warp.height, warp.mesh * source_page.unit)
    matrix = (np.round(to_original.matrix, 8) + 0.0).tolist()
    if warp.is_affine:
        return Transform(matrix)
    np.save(content := io.BytesIO(), to_original.mesh.astype(np.float32))
    return Transform(matrix, write(name, content.getvalue()))
