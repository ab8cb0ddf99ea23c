"""Making the lines and pages of a saved score break where the plan says."""

from itertools import pairwise
from pathlib import Path

from scorewright.core.archive import read_score_xml
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Score
from scorewright.editor.building.style import set_style, style_of
from scorewright.editor.mscore import MuseScore
from scorewright.editor.mscx.walk import Element

# Staff sizes tried in turn, with tight spacing, until the plan's lines and pages hold.
FITTING_SCALES = (1.0, 0.93, 0.86, 0.79, 0.72)

# The first bar of each line after the first -> whether it also starts a page.
Breaks = dict[int, bool]


def breaks_in(exported: Element) -> Breaks:
    """From MuseScore's MusicXML export, which marks its own breaks as well as the file's."""
    marks = (
        (n, mark) for n, bar in enumerate(exported.iterfind("part[1]/measure"), 1) for mark in bar.iterfind("print")
    )
    return {
        n: "new-page" in mark.attrib
        for n, mark in marks
        if n > 1 and "yes" in map(mark.get, ("new-page", "new-system"))
    }


def fit_lines(draft: Path, score: Score, breaks: Breaks, musescore: MuseScore) -> str:
    """Where the plan's lines or pages overflow a little, tighten and shrink until they hold."""
    strays = _stray_breaks(score, breaks)
    if not strays:
        return ""
    original = draft.read_bytes()
    for scale in FITTING_SCALES:
        set_style(draft, style_of(score, scale, tight=True))
        (exported,) = musescore.convert(draft, draft.with_suffix(".again.musicxml"), strict=False)
        if not _stray_breaks(score, breaks_in(read_score_xml(exported))):
            return f"the staves are at {scale:.0%} of their size, so that the lines break as planned" * (scale < 1)
    draft.write_bytes(original)
    return f"MuseScore needs more room than the plan's lines and pages give, and also breaks before {name_bars(strays)}"


def _stray_breaks(score: Score, breaks: Breaks) -> set[int]:
    """Breaks that MuseScore added. None count if the plan leaves most of the breaking to it."""
    planned = [bar.number for bar in score.bars if bar.starts or bar.movement is not None]
    lines = list(breaks)
    planned_pages = {bar.number for bar in score.bars if bar.starts == "page"}
    pages = {number for number, starts_page in breaks.items() if starts_page}
    if score.has_all_breaks:
        return set(lines) - set(planned) | pages - planned_pages
    spans = pairwise([1, *planned, len(score.bars) + 1])
    if not any(bar.starts for bar in score.bars) or any(
        sum(start < n < end for n in lines) > 1 for start, end in spans
    ):
        return set()
    spills = pages - planned_pages if planned_pages or (len(pages) == 1 and pages <= set(lines[-2:])) else set()
    return set(lines) - set(planned) | spills
