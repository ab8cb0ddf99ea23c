"""The layout drawn over its page, numbered as corrections name it."""

import numpy as np

from scorewright.ingest.arrays import Box
from scorewright.ingest.numbered.piece import PieceBar, PiecePage, PieceSystem
from scorewright.ingest.views.canvas import Canvas, Pen
from scorewright.ingest.views.lettering import numerals
from scorewright.ingest.views.regions import RIGHT_MARGIN_PX, RULER_LEFT_PX, RULER_TOP_PX, Window

LEGEND = (
    "Overlay: each bar is one tint with its number in red; S2 is system 2, its staves numbered beside it. "
    "Untinted music, or a barline inside a tint, was missed; a change of tint with no barline is false. "
    "Mend with `correct`."
)


def draw_layout(canvas: Canvas, window: Window, page: PiecePage) -> None:
    shown = [system for system in page.systems if system.top < window.box[3] and system.bottom > window.box[1]]
    for system in shown:
        _tint_bars(canvas, window, system)
    for system in shown:
        _number_staves(canvas, window, system)
        for bar in system.bars:
            if bar.left < window.box[2] and bar.right > window.box[0]:
                _number_bar(canvas, window, system, bar)


def _placed(window: Window, box: Box) -> Box:
    left, top, right, bottom = window.box
    xs = [window.x(min(max(x, left), right)) for x in box[::2]]
    ys = [window.y(min(max(y, top), bottom)) for y in box[1::2]]
    return xs[0], ys[0], xs[1], ys[1]


def _tint_bars(canvas: Canvas, window: Window, system: PieceSystem) -> None:
    """Tint the bars in alternate colours. The ink stays visible, so a false barline can be seen."""
    for index, bar in enumerate(system.bars):
        pen = Pen.PAGE_ON_YELLOW if index % 2 else Pen.PAGE_ON_BLUE
        for staff in system.staves:
            edge = staff.space / 2 if staff.lines > 1 else staff.space * 1.5
            canvas.tint(_placed(window, (bar.left, staff.top - edge, bar.right, staff.bottom + edge)), pen)


def _number_staves(canvas: Canvas, window: Window, system: PieceSystem) -> None:
    x = min(window.x(system.right), canvas.width - RIGHT_MARGIN_PX) + 4
    for number, staff in enumerate(system.staves, 1):
        if window.box[1] < (middle := (staff.top + staff.bottom) / 2) < window.box[3]:
            label = numerals(str(number), 14)
            canvas.paste(label, x, window.y(middle) - label.shape[0] / 2, Pen.BLUE)
    _, top, _, bottom = _placed(window, (0, system.top - system.space, 0, system.bottom + system.space))
    x += 18 if len(system.staves) > 9 else 11
    canvas.fill((x, top, x + 2, bottom), Pen.BLUE)
    label = numerals(f"S{system.number}", 16)
    canvas.paste(label, x + 4, (top + bottom - label.shape[0]) / 2, Pen.BLUE)


def _number_bar(canvas: Canvas, window: Window, system: PieceSystem, bar: PieceBar) -> None:
    """Put the bar's number above it, where it covers least ink."""
    left, top, right, _ = _placed(window, (bar.left, system.top - system.space / 2, bar.right, system.bottom))
    size = round(min(max(2.2 * system.space * window.scale, 15), 24))
    text = f"{bar.label} new mvt" if bar.starts_movement else bar.label
    label = np.pad(numerals(text, size), 1, constant_values=255)
    height, width = label.shape
    xs = range(round(left) + 2, max(round(right) - width, round(left) + 3), 4)
    outward = sorted(xs, key=lambda x: abs(2 * x + width - left - right))[: len(xs) * 2 // 3 + 1]
    spots = [(max(x, RULER_LEFT_PX), max(top - height - rise, RULER_TOP_PX)) for x in outward for rise in (1, 5, 9)]
    x, y = min(spots, key=lambda spot: canvas.ink_in((*spot, spot[0] + width, spot[1] + height)))
    canvas.paste(label, x, y, Pen.RED)
