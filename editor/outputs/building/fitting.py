"""Making the lines and pages of a saved score break where the plan says."""

from itertools import pairwise
from pathlib import Path

from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Score
from scorewright.core.storage.archive import parse_xml, read_score_xml
from scorewright.editor.mscx.file import format_version
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.style import set_style, tight_style

# Staff sizes tried in turn, with tight spacing, until the plan's lines and pages hold.
FITTING_SCALES = (1.0, 0.93, 0.86, 0.79, 0.72)

# The first bar of each line after the first -> whether it also starts a page.
Breaks = dict[int, bool]


def plans_its_lines(score: Score) -> bool:
    return score.has_all_breaks or any(bar.starts for bar in score.bars)


def fit_lines(draft: Path, score: Score, saved: Score, positions: Path, musescore: MuseScore) -> str:
    """Where the plan's lines or pages overflow a little, tighten and shrink until they hold.

    `saved` and `positions` are what MuseScore made of the draft.
    """
    strays = _stray_breaks(score, _breaks_in(positions, saved))
    if not strays:
        return ""
    original, version = draft.read_bytes(), format_version(read_score_xml(draft))
    for scale in FITTING_SCALES:
        set_style(draft, tight_style(score, scale, version))
        musescore.write_all([(draft, positions)])
        if not _stray_breaks(score, _breaks_in(positions, saved)):
            return (
                f"the staves are at {scale:.0%} of their size, so that the lines break as planned" if scale < 1 else ""
            )
    draft.write_bytes(original)
    return f"MuseScore needs more room than the plan's lines and pages give, and also breaks before {name_bars(strays)}"


def _breaks_in(positions: Path, saved: Score) -> Breaks:
    """MuseScore gives a box for each bar, and one for a whole multi-bar rest."""
    boxes = parse_xml(positions.read_bytes(), str(positions)).iterfind("elements/element")
    covered = {bar.number + step for bar in saved.bars for step in range(1, bar.multirest)}
    shown = zip((bar.number for bar in saved.bars if bar.number not in covered), boxes, strict=False)
    return {
        number: box.get("page") != before.get("page")
        for (_, before), (number, box) in pairwise(shown)
        if (box.get("page"), box.get("y")) != (before.get("page"), before.get("y"))
    }


def _stray_breaks(score: Score, breaks: Breaks) -> set[int]:
    """Breaks that MuseScore added. None count if the plan leaves most of the breaking to it."""
    planned = [bar.number for bar in score.bars if bar.starts or bar.movement is not None]
    lines = list(breaks)
    planned_pages = {bar.number for bar in score.bars if bar.starts == "page"}
    pages = {number for number, starts_page in breaks.items() if starts_page}
    if score.has_all_breaks:
        return set(lines) - set(planned) | pages - planned_pages
    spans = pairwise([1, *planned, len(score.bars) + 1])
    if any(sum(start < n < end for n in lines) > 1 for start, end in spans):
        return set()
    spills = pages - planned_pages if planned_pages or (len(pages) == 1 and pages <= set(lines[-2:])) else set()
    return set(lines) - set(planned) | spills
