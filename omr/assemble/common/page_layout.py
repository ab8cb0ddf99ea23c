"""The assembler's systems as a working directory's layout, and its page size as a plan's."""

from statistics import median

from scorewright.core.score.source_layout import PageGeometry
from scorewright.ingest.layout import model as layout
from scorewright.omr.assemble.common.model import System, WorkingPage

# Room for what stands over the top staff and under the bottom one, in staff spaces.
HEADROOM = 4


def layout_of(page: WorkingPage) -> list[layout.System]:
    return [_system(page, system) for system in page.systems]


def _system(page: WorkingPage, system: System) -> layout.System:
    scale = page.scale
    staves = [
        layout.Staff(box.left, box.right, box.top, box.bottom, row.lines, row.space * scale)
        for row in system.rows
        for box in [page.unscaled(row.box)]
    ]
    edges = [system.box.left, *(bar.right for bar in system.bars)]
    bars = [layout.Bar(left * scale, m.right * scale, m.count) for left, m in zip(edges, system.bars, strict=False)]
    groups = [
        layout.StaffGroup(symbol, system.rows.index(rows[0]) + 1, system.rows.index(rows[-1]) + 1)
        for symbol, rows in system.groups
    ]
    found = layout.System(staves, bars, groups, system.header_right * scale)
    if system.bars[-1].is_continued and len(bars) > 1:
        carried = bars.pop()
        found.carried_from, bars[-1].right = carried.left, carried.right
    return found


def page_geometry(pages: list[WorkingPage]) -> PageGeometry | None:
    """The paper size, margins and staff size. None if a page is scanned, since its size may be anything."""
    if not all(page.is_exact for page in pages):
        return None
    first = pages[0]
    systems = [system for page in pages for system in page.systems]
    left = min(min(system.box.left for system in systems), first.width / 6)
    right = min(first.width - max(system.box.right for system in systems), first.width / 6)
    top = min(page.systems[0].box.top for page in pages) - HEADROOM
    bottom = min(page.height - page.systems[-1].box.bottom for page in pages) - HEADROOM
    space = median(page.millimetres for page in pages)
    width, height = first.width * first.millimetres, first.height * first.millimetres
    if not (50 <= min(width, height) <= max(width, height) <= 2000 and 0.3 <= space <= 10):
        return None
    paper = PageGeometry(width, height, left * space, right * space, top * space, bottom * space, space).uncropped()
    sides = [round(max(side, 5), 1) for side in (paper.left, paper.right)]
    ends = [round(min(max(end, 5), 15), 1) for end in (paper.top, paper.bottom)]
    width, height = round(paper.width, 1), round(paper.height, 1)
    return PageGeometry(width, height, sides[0], sides[1], ends[0], ends[1], round(space, 3))
