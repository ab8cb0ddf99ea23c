"""Planning a request's pictures and captions. A picture is drawn only if it is sent."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from scorewright.core.ranges import format_ranges
from scorewright.ingest.arrays import Box, Gray
from scorewright.ingest.numbered.piece import PiecePage, PieceSystem, name_bars
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views import overlay
from scorewright.ingest.views.canvas import MAX_SPACE_PX, Canvas
from scorewright.ingest.views.close_up import close_ups
from scorewright.ingest.views.detail import high_resolution_crop
from scorewright.ingest.views.opening import missing_changes_caption
from scorewright.ingest.views.packing import pack
from scorewright.ingest.views.parts import PlanSoFar
from scorewright.ingest.views.passage import Passage
from scorewright.ingest.views.regions import Window, draw_window, fitted, name_region, printed_area, staff_space, tiles
from scorewright.ingest.views.strips import Strip, draw_strips
from scorewright.ingest.views.surroundings import Surroundings

# Around a system whose overlay is shown alone.
SYSTEM_ROOM_SP = 7.0

_STRIPS = (
    "Blue is added: bar numbers above, staff numbers at the left. "
    "Pale ink belongs to other bars or staves, and a mark beside a pale staff may be that staff's. "
    "If one number spans two bars or a multi-bar rest, `correct` that before writing on."
)
_OPENING = (
    "The yellow strip is no part of these bars: it is the start of the printed line, then any clef, key or metre found "
    "to have changed since. A pale sign in it no longer holds. On a scan a change can be missed."
)
_RULERS = "Rulers are in percent of the page, as `region` takes them: left,top,right,bottom."
_TILES = "Neighbouring regions overlap."
_UNASSIGNED = (
    "A staff number with ? is only its place in a system that does not print the score's staves one for one; "
    'say what they are with `correct`, such as "page {page} system {system}: parts 1, 3, 4".'
)


@dataclass(frozen=True)
class Picture:
    page: PiecePage
    name: str
    caption: str
    draw: Callable[[], Canvas]
    # How to read it; said once in a result.
    legends: tuple[str, ...] = ()
    # Whether the pictures before it hold whole systems, or at least every wanted staff of their bars.
    starts_system: bool = False
    starts_bars: bool = False


class PicturePlanner:
    """Plans each kind of picture. It keeps the last page's image, since pictures come page by page."""

    def __init__(self, workdir: Workdir, plan: PlanSoFar) -> None:
        self._workdir, self._plan = workdir, plan
        self._last: tuple[PiecePage, Gray] | None = None

    def whole_page(self, page: PiecePage, *, marked: bool) -> Picture:
        window = fitted(printed_area(self._image(page), page), staff_space(page))
        caption = f"Page {page.id} ({self._workdir.page(page.id).origin}): {page.contents}."
        caption += "".join(f" Doubt: {doubt.rstrip('.')}." for doubt in dict.fromkeys(page.doubts))
        return self._window(page, window, f"p{page.id}", caption, marked)

    def whole_system(self, page: PiecePage, system: PieceSystem) -> Picture:
        room = SYSTEM_ROOM_SP * system.space
        left, _, right, _ = printed_area(self._image(page), page)
        box = (left, max(system.top - room, 0), right, min(system.bottom + room, page.height))
        caption = f"Page {page.id}, {system.contents}."
        return self._window(page, fitted(box, system.space), f"p{page.id}-s{system.number}", caption, marked=True)

    def region(self, page: PiecePage, fractions: Box, *, marked: bool = False) -> Iterator[Picture]:
        left, top, right, bottom = fractions
        box = (left * page.width, top * page.height, right * page.width, bottom * page.height)
        for window in tiles(self._image(page), box, staff_space(page)):
            region = name_region(page, window.box)
            name, caption = f"p{page.id}-region-{region.replace(',', '-')}", f"Page {page.id}, region {region}."
            if page.counted_bars:
                caption += f" The page holds bars {format_ranges(page.counted_bars)}."
            yield self._window(page, window, name, caption, marked, () if window.box == box else (_TILES,))

    def passages(self, passages: Iterable[Passage]) -> Iterator[Picture]:
        for stack in pack(self._with_surroundings(passages)):
            first = stack[0]
            opens_bar = first.spans[0].piece == 1 and not first.spans[0].bar.continues
            starts_bars = opens_bar and first.staves[0] == first.passage.staves[0]
            legends = [_STRIPS, *(_OPENING for strip in stack if strip.opening)]
            if unassigned := next((strip.passage for strip in stack if not strip.passage.assigned), None):
                legends.append(_UNASSIGNED.format(page=unassigned.page.id, system=unassigned.system.number))
            numbers = [number for strip in stack for span in strip.spans for number in span.bar.numbers] or [0]
            yield Picture(
                first.passage.page,
                f"p{first.passage.page.id}-bars-{min(numbers)}-{max(numbers)}",
                self._caption(stack),
                partial(draw_strips, stack),
                tuple(legends),
                starts_system=starts_bars and first.spans[0].bar is first.passage.system.bars[0],
                starts_bars=starts_bars,
            )

    def close_ups(self, passage: Passage) -> Iterator[Picture]:
        """The close-ups of a passage of one bar and one staff."""
        page, bar, index = passage.page, passage.bars[0], passage.staves[0]
        windows = close_ups(Surroundings(self._image(page), page, passage.system), index, bar)
        for number, window in enumerate(windows, 1):
            piece = f", piece {number} of {len(windows)}" if len(windows) > 1 else ""
            place = f"page {page.id}, region {name_region(page, window.box)}"
            caption = f"Close-up of bar {bar.label}, the system's staff {index + 1}{piece}: {place}."
            yield self._window(page, window, f"p{page.id}-close-{bar.number}", caption, marked=False)

    def _with_surroundings(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, Surroundings]]:
        for (page, system), together in groupby(passages, lambda passage: (passage.page, passage.system)):
            around = Surroundings(self._image(page), page, system)
            yield from ((passage, around) for passage in together)

    def _caption(self, stack: Sequence[Strip]) -> str:
        caption = "; below it, ".join(_strip_contents(strip) for strip in stack)
        caption = f"{caption[0].upper()}{caption[1:]}."
        caption += "".join(dict.fromkeys(missing_changes_caption(strip.opening) for strip in stack if strip.opening))
        # Once for each run of bars, beside its top staves.
        joined = [strip for strip in stack if strip.opening and strip.staves[0] == strip.passage.staves[0]]
        for strip in joined:
            bar, first = strip.spans[0].bar.number, strip.passage.system.bars[0].number
            numbers = [number for index in strip.staves for number in strip.passage.labels[index].numbers]
            # Unwritten bars may hold a change, and then the plan would only lend weight to the wrong clef.
            if not bar or not all((n, staff) in self._plan.written for n in range(first, bar) for staff in numbers):
                continue
            if (in_force := self._plan.in_force(bar)) != self._plan.in_force(first):
                caption += f" CHANGED since the line's start; the plan has at bar {bar}: {in_force}."
            elif in_force and strip is joined[0]:
                caption += f" The plan has at bar {bar}: {in_force}."
        return caption

    def _window(
        self, page: PiecePage, window: Window, name: str, caption: str, marked: bool, legends: tuple[str, ...] = ()
    ) -> Picture:
        def draw() -> Canvas:
            is_close = window.scale * staff_space(page) > MAX_SPACE_PX + 1
            finer = partial(high_resolution_crop, self._workdir, self._workdir.page(page.id)) if is_close else None
            canvas = draw_window(self._image(page), window, finer)
            if marked:
                overlay.draw_layout(canvas, window, page)
            return canvas

        if marked:
            name, legends = f"{name}-overlay", (overlay.LEGEND, *legends)
        return Picture(page, name, caption, draw, (*legends, _RULERS))

    def _image(self, page: PiecePage) -> Gray:
        if not self._last or self._last[0] is not page:
            self._last = page, self._workdir.image(self._workdir.page(page.id))
        return self._last[1]


def _strip_contents(strip: Strip) -> str:
    passage = strip.passage
    text = name_bars([number for span in strip.spans for number in span.bar.numbers])
    if len(strip.staves) < len(passage.labels):
        numbers = [number for index in strip.staves for number in passage.labels[index].numbers]
        text += f", {'staff' if len(numbers) == 1 else 'staves'} {format_ranges(numbers) or 'left out of the score'}"
    text += f" (page {passage.page.id}, system {passage.system.number})"
    for span in strip.spans:
        if span.pieces > 1:
            text += f", piece {span.piece} of {span.pieces} of bar {span.bar.label}"
        if span.bar.continues:
            text += f", where bar {span.bar.number} goes on from the line before"
        if span.bar.unfinished:
            text += f", where bar {span.bar.number} goes on in the next line"
        if span.bar.count > 1 and span.bar.number:
            text += f", where {span.bar.label} is a multi-bar rest"
    if strip.has_unnumbered_end:
        text += ", after which the staves run on unnumbered: if notes follow, `correct` the system's barlines"
    return text
