"""Titles, movements, multi-bar rests and brackets in a MuseScore 3 file, which its import places by guesswork."""

from scorewright.core.score.model import Score
from scorewright.editor.mscx.walk import Element, add, remove

# Text style -> the credits that it shows, one under another.
_STYLES = {
    "Title": ("title",),
    "Subtitle": ("subtitle",),
    "Composer": ("composer", "opus"),
    "Lyricist": ("lyricist", "arranger"),
}
_LINE_HEIGHTS_MM = {"Title": 11.0, "Subtitle": 6.5, "Composer": 5.0, "Lyricist": 5.0}


def set_frames(root: Element, score: Score, measures: list[list[Element]], staff_space: float) -> None:
    top = root.findall("Score/Staff")[0]
    for frame in top.findall("VBox"):
        remove(frame)
    texts = {style: "\n".join(filter(None, map(score.credits.get, names))) for style, names in _STYLES.items()}
    if any(texts.values()):
        _fill(add(top, "VBox", at=0), texts, staff_space)
    for bar in score.bars:
        if bar.movement is None:
            continue
        measure = measures[0][bar.number - 1]
        if bar.number > 1:
            _end_section(measures[0][bar.number - 2])
        titles = [
            text for text in measure.iter("StaffText") if "".join(text.itertext()).strip() == bar.movement.strip()
        ]
        if titles:
            remove(titles[0])
            _fill(add(top, "VBox", at=top.index(measure)), {"Subtitle": bar.movement}, staff_space, is_heading=True)
    _keep_rests_apart(score, measures[0])
    _nest_brackets(root)


def _fill(frame: Element, texts: dict[str, str], staff_space: float, is_heading: bool = False) -> None:
    heights = {style: _LINE_HEIGHTS_MM[style] * len(texts.get(style, "").splitlines()) for style in _STYLES}
    total = heights["Title"] + heights["Subtitle"] + max(heights["Composer"], heights["Lyricist"])
    add(frame, "height", round(total / staff_space, 2))
    for style, words in texts.items():
        if words:
            text = add(frame, "Text")
            add(text, "style", style)
            if style == "Subtitle":
                add(text, "offset").attrib.update({"x": "0", "y": str(0 if is_heading else heights["Title"])})
            add(text, "text", words)


def _end_section(last_measure: Element) -> None:
    """A section break restarts bar numbers and repeats, and shows no courtesy signatures."""
    for line_break in last_measure.findall("LayoutBreak[subtype='line']"):
        remove(line_break)
    add(add(last_measure, "LayoutBreak", at=0), "subtype", "section")


def _keep_rests_apart(score: Score, measures: list[Element]) -> None:
    """With multi-bar rests on, MuseScore would join every run of empty bars, and not only the plan's."""
    joined = {bar.number + step for bar in score.bars for step in range(1, bar.multirest)}
    for number, measure in enumerate(measures, 1) if joined else ():
        for old in measure.findall("breakMultiMeasureRest"):
            remove(old)
        if number not in joined:
            add(measure, "breakMultiMeasureRest", 1, at=0)


def _nest_brackets(root: Element) -> None:
    """The import draws a bracket within another on top of it. The longest stands nearest the staves."""
    staves = enumerate(root.iterfind("Score/Part/Staff"))
    brackets = [(range(n, n + int(b.get("span", 1))), b) for n, staff in staves for b in staff.iterfind("bracket")]
    columns: list[set[int]] = []
    for covered, bracket in sorted(brackets, key=lambda pair: -len(pair[0])):
        column = next((n for n, taken in enumerate(columns) if taken.isdisjoint(covered)), len(columns))
        columns += [set()] * (column == len(columns))
        columns[column].update(covered)
        bracket.set("col", str(column))
