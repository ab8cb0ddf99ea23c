"""The page and the spacing of a saved score."""

from pathlib import Path

from scorewright.core.musicxml.write import A4_PAGE
from scorewright.core.score.model import Score
from scorewright.core.score.source_layout import MM_PER_INCH
from scorewright.editor.mscx.elements.harmony import naming_style
from scorewright.editor.mscx.elements.walk import Element, add
from scorewright.editor.mscx.file import load_file

# Old engravings are tighter than MuseScore's defaults; full lines and pages are stretched out again.
_TIGHT = {"measureSpacing": 1.0, "minSystemDistance": 6, "staffDistance": 5.5, "akkoladeDistance": 5.5}
# In MuseScore 4 the first is the ratio between note values, and the density sets their room.
_TIGHT_IN_4 = _TIGHT | {"measureSpacing": 1.5, "spacingDensity": 2, "minSystemSpread": 6}
_TIGHT_IN_4["enableIndentationOnFirstSystem"] = 0

# At MuseScore 3's own distance, a thin bracket is lost against the thick one beside it.
_THIN_BRACKET_DISTANCE_SP = 0.6


def style_of(score: Score, scale: float = 1.0) -> dict[str, float]:
    page = score.page or A4_PAGE
    inches = {
        "pageWidth": page.width,
        "pageHeight": page.height,
        "pagePrintableWidth": page.width - page.left - page.right,
    }
    for side in ("Even", "Odd"):
        inches |= {
            f"page{side}LeftMargin": page.left,
            f"page{side}TopMargin": page.top,
            f"page{side}BottomMargin": page.bottom,
        }
    style = {name: size / MM_PER_INCH for name, size in inches.items()}
    style |= {"pageTwosided": 0, "Spatium": page.staff_space * scale, "hideEmptyStaves": score.hide_empty_staves}
    style["createMultiMeasureRests"] = any(bar.multirest for bar in score.bars)
    if any(group.symbol in ("square", "line") for group in score.groups):
        style["bracketDistance"] = _THIN_BRACKET_DISTANCE_SP
    return style | naming_style(score.chord_names)


def tight_style(score: Score, scale: float, version: int) -> dict[str, float]:
    return style_of(score, scale) | (_TIGHT_IN_4 if version >= 4 else _TIGHT)


def set_style(path: Path, values: dict[str, float]) -> None:
    file = load_file(path)
    with file.changing_style() as style:
        put_style(style, values)
    path.write_bytes(file.packed())


def put_style(style: Element, values: dict[str, float]) -> None:
    # Later versions write "spatium" in lower case.
    present = {str(child.tag).lower(): child for child in style}
    for name, value in values.items():
        child = present[name.lower()] if name.lower() in present else add(style, name)
        child.text = f"{round(float(value), 4):g}"
