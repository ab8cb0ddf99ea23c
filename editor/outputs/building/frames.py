"""What only the top staff holds: titles, the headings of movements, breaks, and the limits of multi-bar rests."""

from lxml import etree

from scorewright.core.score.model import Bar, Score
from scorewright.editor.mscx.elements.walk import Element, add
from scorewright.editor.outputs.building.text_below import add_text_below

# Text style -> the credits that it shows, one under another.
_STYLES = {
    "Title": ("title",),
    "Subtitle": ("subtitle",),
    "Composer": ("composer", "opus"),
    "Lyricist": ("lyricist", "arranger"),
    "Instrument Name (Part)": ("part_name",),
}
_LINE_HEIGHTS_MM = {"Title": 11.0, "Subtitle": 6.5, "Composer": 5.0, "Lyricist": 5.0, "Instrument Name (Part)": 7.0}


def add_frames(score: Score, measures: list[Element], staff_space: float) -> None:
    """Add the titles, headings and breaks to the `measures` of the top staff."""
    texts = {style: "\n".join(filter(None, map(score.credits.get, names))) for style, names in _STYLES.items()}
    if any(texts.values()):
        measures[0].addprevious(_frame(texts, staff_space))
    for index, (bar, measure) in enumerate(zip(score.bars, measures, strict=True)):
        if bar.movement:
            measure.addprevious(_frame({"Subtitle": bar.movement}, staff_space))
        if bar.pickup:
            add(measure, "irregular", 1, at=0)
        if index:
            _break_before(bar, measures[index - 1])
    _keep_rests_apart(score, measures)
    add_text_below(score, measures, staff_space)


def _frame(texts: dict[str, str], staff_space: float) -> Element:
    frame = etree.Element("VBox")
    heights = {style: _LINE_HEIGHTS_MM[style] * len(texts.get(style, "").splitlines()) for style in _STYLES}
    total = max(heights["Title"] + heights["Subtitle"], heights["Instrument Name (Part)"])
    total += max(heights["Composer"], heights["Lyricist"])
    add(frame, "height", round(total / staff_space, 2))
    for style, words in texts.items():
        if words:
            text = add(frame, "Text")
            add(text, "style", style)
            if style == "Subtitle":
                add(text, "offset").attrib.update({"x": "0", "y": f"{heights['Title']:g}"})
            add(text, "text", words)
    return frame


def _break_before(bar: Bar, last_measure: Element) -> None:
    """A section break ends the line too. It restarts bar numbers and repeats, and shows no courtesy signatures."""
    kinds: list[str] = [bar.starts] if bar.starts else []
    if bar.movement is not None:
        kinds = ["page", "section"] if bar.starts == "page" else ["section"]
    for kind in kinds:
        add(add(last_measure, "LayoutBreak", at=0), "subtype", kind)


def _keep_rests_apart(score: Score, measures: list[Element]) -> None:
    """With multi-bar rests on, MuseScore would join every run of empty bars, and not only the plan's."""
    joined = {bar.number + step for bar in score.bars for step in range(1, bar.multirest)}
    if not any(bar.multirest for bar in score.bars):
        return
    for number, measure in enumerate(measures, 1):
        if number not in joined:
            add(measure, "breakMultiMeasureRest", 1, at=0)
