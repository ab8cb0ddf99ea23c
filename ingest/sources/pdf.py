"""PDF pages, rendered as a viewer shows them and at no more detail than they hold."""

import math
import re
from itertools import takewhile
from pathlib import Path

import numpy as np
import pymupdf

from scorewright.core.errors import InputError
from scorewright.ingest.sources.limits import MAX_DRAWN, check_pixels
from scorewright.ingest.sources.pdf_file import opened
from scorewright.ingest.sources.pdf_size import draws_more_than
from scorewright.ingest.sources.source_page import SourcePage

DRAWN_DPI = 300
# The first rendering is at most this large. A page is rendered again if its staves turn out small.
FIRST_LONG_SIDE = 5200
LEAST_DRAWN_LONG_SIDE = 2000
MAX_RENDERED_PIXELS = 50_000_000
# Pictures that cover this share of a page make it a scan.
SCAN_COVER = 0.3
# With this many paths and runs of text over it, the page is drawn and its picture is only a backdrop.
DRAWN_OBJECTS = 40
# Fewer may be a stamp on a page that was turned.
LEAST_CHARACTERS = 60

# MuPDF draws what it can of a broken page and tells of the rest only in its log.
_LOST_CONTENT = re.compile(
    r"page may not be correct|cannot (load|decode|draw|find) .*(image|xobject|content)|padding truncated|premature end"
    r"|read error|zlib error|corrupt jpeg|jpeg error|jbig2dec error|content stream is not a stream|cannot load object"
    r"|unknown cid font type|no OOB signaling|exporting more symbols",
    re.IGNORECASE,
)


def read_page(path: Path, name: str, number: int, password: str | None, zoom: float | None = None) -> SourcePage:
    """`zoom` is in pixels a point, and is lowered to what the page holds."""
    with opened(path, name, password) as (document, _):
        pymupdf.TOOLS.mupdf_warnings(reset=True)
        page = document[number - 1]
        _check_size(page, name)
        scan_zoom = _scan_zoom(page)
        most = min(math.sqrt(MAX_RENDERED_PIXELS / abs(page.rect)), scan_zoom or math.inf)
        used = min(zoom or _first_zoom(page, scan_zoom), most)
        # Whole pixels each way, so that a scan which fills its page is copied and not blurred.
        across, down = (max(1, round(side * used)) / side for side in (page.rect.width, page.rect.height))
        pixmap = page.get_pixmap(matrix=pymupdf.Matrix(across, down), colorspace=pymupdf.csGRAY, alpha=False)
        image = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width).copy()
        lost = _LOST_CONTENT.search(pymupdf.TOOLS.mupdf_warnings())
        is_upright = scan_zoom is None and _has_upright_type(page)
    source = SourcePage(image, (1 / across, 1 / down), stated_dpi=72 * used, drawn=scan_zoom is None)
    source.damage, source.is_upright = lost[0] if lost else None, is_upright
    if used < 0.99 * most:
        source.redraw = lambda factor: read_page(path, name, number, password, used * factor)
    return source


def _has_upright_type(page: pymupdf.Page) -> bool:
    """Whether the page's characters run from left to right, as it is shown."""
    turn, spans = page.rotation_matrix, page.get_texttrace()
    level = (span for span in spans if span["dir"][0] * turn.a + span["dir"][1] * turn.c > 0.9)
    count = sum(len(span["chars"]) for span in level)
    return count >= LEAST_CHARACTERS and count > 0.9 * sum(len(span["chars"]) for span in spans)


def _check_size(page: pymupdf.Page, where: str) -> None:
    for _, _, width, height, *_ in page.get_images():
        check_pixels(where, width, height)
    if draws_more_than(page, MAX_DRAWN):
        raise InputError(
            f"{where} draws too much: over the limit of {MAX_DRAWN.shapes:,} shapes or {MAX_DRAWN.segments:,} lines "
            "and curves on a page; save the page as a picture, at 300 dpi, and give that"
        )


def _first_zoom(page: pymupdf.Page, scan_zoom: float | None) -> float:
    long_side: float = max(page.rect.width, page.rect.height)
    if scan_zoom is None:
        return min(max(DRAWN_DPI / 72, LEAST_DRAWN_LONG_SIDE / long_side), FIRST_LONG_SIDE / long_side)
    return scan_zoom / math.ceil(scan_zoom * long_side / FIRST_LONG_SIDE)


def _scan_zoom(page: pymupdf.Page) -> float | None:
    """Pixels a point of the page's finest large picture; None if the page is not a scan."""
    pictures = [(abs(pymupdf.Rect(info["bbox"])), info) for info in page.get_image_info()]
    if not pictures or sum(area for area, _ in pictures) < SCAN_COVER * abs(page.rect):
        return None
    largest = max(area for area, _ in pictures)
    # What lies under the picture, such as the text that a scanner recognised, does not show.
    on_top = takewhile(
        lambda entry: entry[0] != "fill-image" or abs(pymupdf.Rect(entry[1])) < largest / 2,
        reversed(page.get_bboxlog()),
    )
    if sum(kind in ("fill-path", "stroke-path", "fill-text") for kind, _ in on_top) >= DRAWN_OBJECTS:
        return None
    zooms = []
    for area, info in pictures:
        if area >= largest / 10:
            a, b, c, d, _, _ = info["transform"]
            zooms += [info["width"] / math.hypot(a, b), info["height"] / math.hypot(c, d)]
    return float(max(zooms))
