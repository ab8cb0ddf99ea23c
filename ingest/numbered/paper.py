"""The paper size, margins and staff size that make a score look like its source."""

from collections.abc import Sequence
from statistics import median

from scorewright.core.score.source_layout import MM_PER_INCH, PageGeometry
from scorewright.ingest.numbered.piece import PiecePage

# A5, A4, Letter, 9x12 inches, B4, Tabloid and A3, upright.
PAPERS_MM = (
    (148.0, 210.0),
    (210.0, 297.0),
    (215.9, 279.4),
    (228.6, 304.8),
    (250.0, 353.0),
    (279.4, 431.8),
    (297.0, 420.0),
)
# Scanners and cropping miss a paper size by this much.
PAPER_TOLERANCE = 0.015
# Outside these, a stated resolution is taken to be wrong.
STAFF_SPACE_MM = (0.7, 3.2)
SHORT_SIDE_MM = (100.0, 450.0)
# With no true size the music fills A4 within this margin, or larger paper where the staves would be too small to read.
UNSIZED_PAPERS_MM = ((210.0, 297.0), (250.0, 353.0), (297.0, 420.0))
UNSIZED_MARGIN_MM = 14.0
UNSIZED_SPACE_MM = (1.2, 2.2)
# Notes and words above the first staff and below the last lie within the margins.
OVERHANG_SP = 5.0
MARGIN_MM = (7.0, 25.0)


def paper_geometry(pages: Sequence[PiecePage]) -> PageGeometry | None:
    """One geometry for all of `pages`, which have systems: that of the page of median staff size."""
    if not pages:
        return None
    measured = [geometry for page in pages if (geometry := _measured(page))]
    each = measured if 2 * len(measured) >= len(pages) else [_fitted(page) for page in pages]
    typical = sorted(each, key=lambda geometry: geometry.staff_space)[len(each) // 2]
    # Title pages and last pages are not full, so the tightest margins are the true ones.
    alike = [geometry for geometry in each if abs(geometry.height - typical.height) < 0.05 * typical.height]
    spare = typical.width - median(geometry.width - geometry.left - geometry.right for geometry in alike)
    left = min(median(geometry.left for geometry in alike), max(spare - MARGIN_MM[0], spare / 2))
    top, bottom = min(geometry.top for geometry in alike), min(geometry.bottom for geometry in alike)
    # A piece of one short line says nothing of the right margin.
    margins = [max(margin, MARGIN_MM[0]) for margin in (left, spare - left)]
    if spare > typical.width / 2:
        margins = [min(margin, MARGIN_MM[1]) for margin in margins]
    margins += [min(max(margin, MARGIN_MM[0]), MARGIN_MM[1]) for margin in (top, bottom)]
    width, height, left, right, top, bottom = (round(length, 1) for length in (typical.width, typical.height, *margins))
    return PageGeometry(width, height, left, right, top, bottom, round(typical.staff_space, 3))


def _staff_space(page: PiecePage) -> float:
    """The staff space of ordinary staves. Tablature is spaced one and a half times as wide."""
    staves = [staff for system in page.systems for staff in system.staves]
    ordinary = [staff.space for staff in staves if staff.lines == 5]
    return median(ordinary or [staff.space / (1.5 if staff.lines > 1 else 1) for staff in staves])


def _music_box(page: PiecePage) -> tuple[float, float, float, float]:
    overhang = OVERHANG_SP * _staff_space(page)
    left, right = min(system.left for system in page.systems), max(system.right for system in page.systems)
    return left, page.systems[0].top - overhang, right, page.systems[-1].bottom + overhang


def _measured(page: PiecePage) -> PageGeometry | None:
    if not page.dpi:
        return None
    mm = MM_PER_INCH / page.dpi
    width, height, space = page.width * mm, page.height * mm, _staff_space(page) * mm
    if not (
        STAFF_SPACE_MM[0] <= space <= STAFF_SPACE_MM[1] and SHORT_SIDE_MM[0] <= min(width, height) <= SHORT_SIDE_MM[1]
    ):
        return None
    left, top, right, bottom = (length * mm for length in _music_box(page))
    for paper in (*PAPERS_MM, *(upright[::-1] for upright in PAPERS_MM)):
        if abs(width / paper[0] - 1) < PAPER_TOLERANCE and abs(height / paper[1] - 1) < PAPER_TOLERANCE:
            width, height = paper
    return PageGeometry(width, height, left, width - right, top, height - bottom, space).uncropped()


def _fitted(page: PiecePage) -> PageGeometry:
    left, top, right, bottom = _music_box(page)
    space = _staff_space(page)
    # A wide picture of two or three lines is a cutting from an upright page, not a page on its side.
    on_side = page.width > page.height and bottom - top > (right - left) / 2 and right - left > 120 * space
    for paper in UNSIZED_PAPERS_MM:
        width, height = paper[::-1] if on_side else paper
        mm = min((width - 2 * UNSIZED_MARGIN_MM) / (right - left), (height - 2 * MARGIN_MM[0]) / (bottom - top))
        mm = min(mm, UNSIZED_SPACE_MM[1] / space)
        if mm * space >= UNSIZED_SPACE_MM[0]:
            break
    side = (width - (right - left) * mm) / 2
    above = min((height - (bottom - top) * mm) / 2, UNSIZED_MARGIN_MM)
    return PageGeometry(width, height, side, side, above, above, space * mm)
