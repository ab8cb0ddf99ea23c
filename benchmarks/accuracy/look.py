"""How a score lies on its pages, beside how its source does."""

from pathlib import Path

from benchmarks.accuracy.runs import Look
from benchmarks.musicxml import Element
from scorewright.ingest.numbered.numbering import source_layout

_TENTHS_IN_A_SPACE = 10


def look_of(exported: Element, workdir: Path) -> Look | None:
    """`exported` is MuseScore's MusicXML, which states every break that it made. None if the source has no music."""
    source = source_layout(workdir)
    if not source.geometry:
        return None
    breaks = exported.findall("part[1]/measure/print")
    pages = 1 + sum(each.get("new-page") == "yes" for each in breaks)
    millimetres, tenths = (float(exported.findtext(f"defaults/scaling/{tag}", "")) for tag in ("millimeters", "tenths"))
    return Look(
        pages=pages,
        lines=pages + sum(each.get("new-system") == "yes" for each in breaks),
        source_pages=len(source.page_starts),
        source_lines=len(source.system_starts),
        size=round(_TENTHS_IN_A_SPACE * millimetres / tenths / source.geometry.staff_space, 2),
    )
