"""The assembler's systems as a working directory's layout, and its page size as a plan's."""

from statistics import median

from scorewright.core.score.source_layout import PageGeometry
from scorewright.ingest.layout import model as layout
from scorewright.omr.assemble.common.model import Sheet, System

# Room for what stands over the top staff and under the bottom one, in staff spaces.
HEADROOM = 4


def layout_of(sheet: Sheet) -> list[layout.System]:
    return [_system(sheet, system) for system in sheet.systems]


def _system(sheet: Sheet, system: System) -> layout.System:
    scale = sheet.scale
    staves = [
        layout.Staff(box.left, box.right, box.top, box.bottom, row.lines, row.space * scale)
        for row in system.rows
        for box in [sheet.on_page(row.box)]
    ]
    edges = [system.box.left, *(measure.right for measure in system.measures)]
    bars = [layout.Bar(left * scale, m.right * scale, m.count) for left, m in zip(edges, system.measures, strict=False)]
    groups = [
        layout.StaffGroup(symbol, system.rows.index(rows[0]) + 1, system.rows.index(rows[-1]) + 1)
        for symbol, rows in system.groups
    ]
    found = layout.System(staves, bars, groups, system.header_right * scale)
    if system.measures[-1].is_continued and len(bars) > 1:
        carried = bars.pop()
        found.carried_from, bars[-1].right = carried.left, carried.right
    return found


def page_geometry(sheets: list[Sheet]) -> PageGeometry | None:
    """The paper size, margins and staff size. None if a page is scanned, since its size may be anything."""
    if not all(sheet.is_exact for sheet in sheets):
        return None
    first = sheets[0]
    systems = [system for sheet in sheets for system in sheet.systems]
    left = min(min(system.box.left for system in systems), first.width / 6)
    right = min(first.width - max(system.box.right for system in systems), first.width / 6)
    top = min(sheet.systems[0].box.top for sheet in sheets) - HEADROOM
    bottom = min(sheet.height - sheet.systems[-1].box.bottom for sheet in sheets) - HEADROOM
    space = median(sheet.millimetres for sheet in sheets)
    width, height = first.width * first.millimetres, first.height * first.millimetres
    if not (50 <= min(width, height) <= max(width, height) <= 2000 and 0.3 <= space <= 10):
        return None
    sides = [round(max(side * space, 5), 1) for side in (left, right)]
    ends = [round(min(max(end * space, 5), 15), 1) for end in (top, bottom)]
    return PageGeometry(round(width, 1), round(height, 1), sides[0], sides[1], ends[0], ends[1], round(space, 3))
