"""Poems and footnotes, each in a frame under its system."""

from scorewright.core.musicxml.write import A4_PAGE
from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.walk import Element, add, fill, make

LARGEST_POINTS, SMALLEST_POINTS = 10.0, 6.0
# In millimetres for each point of the type's size.
LINE_HEIGHT, LETTER_WIDTH = 0.42, 0.17
COLUMN_GAP_LETTERS = 4


def add_text_below(score: Score, measures: list[Element], staff_space: float) -> None:
    """`measures` lie in the top `<Staff>`, and have their breaks."""
    page = score.page or A4_PAGE
    for bar, measure in zip(score.bars, measures, strict=True):
        if bar.text_below:
            frame = _frame(bar.text_below, page.width - page.left - page.right, staff_space)
            # The text belongs on this page, so the page ends after it.
            frame.extend(measure.xpath("LayoutBreak[subtype='page']"))
            measure.addnext(frame)


def _frame(columns: tuple[str, ...], width: float, staff_space: float) -> Element:
    """MuseScore does not wrap text, so the type is made small enough for the longest lines."""
    letters = [max(map(len, column.splitlines())) + COLUMN_GAP_LETTERS for column in columns]
    size = max(min(width / (sum(letters) * LETTER_WIDTH), LARGEST_POINTS), SMALLEST_POINTS)
    lines = max(len(column.splitlines()) for column in columns)
    frame = make("VBox", height=round(lines * size * LINE_HEIGHT / staff_space, 2), topGap=4.5, bottomGap=3)
    for index, column in enumerate(columns):
        text = fill(add(frame, "Text"), style="Frame", size=round(size, 1))
        add(text, "offset", x=f"{width * sum(letters[:index]) / sum(letters):.1f}", y="0")
        add(text, "text", column)
    return frame
