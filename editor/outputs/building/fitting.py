"""Making the lines and pages of a saved score break where the plan says."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

from scorewright.core.ranges import name_bars
from scorewright.core.score.model import Bar, Score
from scorewright.core.storage.archive import parse_xml
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import load_file
from scorewright.editor.musescore.contents import ONSETS_SUFFIX
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.style import set_style, tight_style

# Staff sizes tried in turn, with tight spacing, until the plan's lines and pages hold.
FITTING_SCALES = (1.0, 0.93, 0.86, 0.79, 0.72)
# Notes off the page are worse than small ones.
_SCALES_FOR_A_WIDE_BAR = (0.64, 0.57, 0.5)
# A bar with this many notes in one voice may be wider than a line.
_CROWDED_NOTES = 24

# The first bar of each line after the first -> whether it also starts a page.
Breaks = dict[int, bool]


def needs_fitting(score: Score) -> bool:
    return score.has_all_breaks or any(bar.starts or _is_crowded(bar) for bar in score.bars)


def _is_crowded(bar: Bar) -> bool:
    voices = [events for staff_bar in bar.staves for events in staff_bar.voices]
    return any(len(events) >= _CROWDED_NOTES for events in voices)


def fit_lines(draft: Path, score: Score, saved: Score, positions: Path, musescore: MuseScore) -> str:
    """Where the plan's lines or pages overflow a little, or a bar overflows its line, tighten and shrink.

    `saved` and `positions` are what MuseScore made of the draft. Returns what is to be said of the result.
    """
    version = load_file(draft).version[0]

    def faults() -> tuple[set[int], set[int]]:
        boxes = _boxes_in(positions, saved)
        # MuseScore 4 squeezes a bar into its line.
        wide = _overflowing_bars(draft, boxes, score, musescore) if version < 4 else set()
        return wide, _stray_breaks(score, _breaks_in(boxes))

    wide, strays = faults()
    if not wide and not strays:
        return ""
    best, best_scale = draft.read_bytes(), 1.0
    for scale in FITTING_SCALES + _SCALES_FOR_A_WIDE_BAR:
        if scale in _SCALES_FOR_A_WIDE_BAR and not wide:
            break
        set_style(draft, tight_style(score, scale, version))
        musescore.write_all([(draft, positions)])
        wide_now, strays_now = faults()
        if len(wide_now) < len(wide) or not (wide_now or strays_now):
            wide, strays, best, best_scale = wide_now, strays_now, draft.read_bytes(), scale
        if not wide and not strays:
            break
    draft.write_bytes(best)
    notes = [f"the staves are at {best_scale:.0%} of their size, so that the music fits"] if best_scale < 1 else []
    if wide:
        notes.append(f"the notes of {name_bars(wide)} run past the margin; divide the bar, or use a wider page")
    if strays:
        cause = "MuseScore needs more room than the plan's lines and pages give"
        notes.append(f"{cause}, and also breaks before {name_bars(strays)}")
    return "; ".join(notes)


def _boxes_in(positions: Path, saved: Score) -> dict[int, Element]:
    """Each bar's box on the page, by its number. A multi-bar rest has only one."""
    covered = {bar.number + step for bar in saved.bars for step in range(1, bar.multirest)}
    return dict(zip((bar.number for bar in saved.bars if bar.number not in covered), _boxes(positions), strict=False))


def _boxes(positions: Path) -> list[Element]:
    return parse_xml(positions.read_bytes(), str(positions)).findall("elements/element")


def _line_of(box: Element) -> tuple[str | None, str | None]:
    return box.get("page"), box.get("y")


def _overflowing_bars(draft: Path, boxes: dict[int, Element], score: Score, musescore: MuseScore) -> set[int]:
    """The bars whose notes pass the margin. Their own boxes end at it, so the notes' places are asked for."""
    counts = Counter(map(_line_of, boxes.values()))
    alone = {n: box for n, box in boxes.items() if counts[_line_of(box)] == 1 and _is_crowded(score.bars[n - 1])}
    if not alone:
        return set()
    musescore.write_all([(draft, path := draft.with_suffix(ONSETS_SUFFIX))])
    onsets = _boxes(path)
    path.unlink()
    return {number for number, box in alone.items() if any(_lies_right_of(onset, box) for onset in onsets)}


def _lies_right_of(onset: Element, box: Element) -> bool:
    x, y, width = (float(box.get(name, 0)) for name in ("x", "y", "sx"))
    # The two files round differently.
    is_on_line = onset.get("page") == box.get("page") and abs(float(onset.get("y", 0)) - y) < 2
    return is_on_line and float(onset.get("x", 0)) > x + width


def _breaks_in(boxes: dict[int, Element]) -> Breaks:
    return {
        number: box.get("page") != before.get("page")
        for (_, before), (number, box) in pairwise(boxes.items())
        if _line_of(box) != _line_of(before)
    }


def _stray_breaks(score: Score, breaks: Breaks) -> set[int]:
    """Breaks that MuseScore added. None count if the plan leaves most of the breaking to it."""
    planned = [bar.number for bar in score.bars if bar.starts or bar.movement is not None]
    lines = list(breaks)
    planned_pages = {bar.number for bar in score.bars if bar.starts == "page"}
    pages = {number for number, starts_page in breaks.items() if starts_page}
    if score.has_all_breaks:
        return set(lines) - set(planned) | pages - planned_pages
    if not any(bar.starts for bar in score.bars):
        return set()
    spans = pairwise([1, *planned, len(score.bars) + 1])
    if any(sum(start < n < end for n in lines) > 1 for start, end in spans):
        return set()
    spills = pages - planned_pages if planned_pages or (len(pages) == 1 and pages <= set(lines[-2:])) else set()
    return set(lines) - set(planned) | spills
