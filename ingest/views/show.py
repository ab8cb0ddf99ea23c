"""Answering a request with as many of its pictures as one result may hold."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.ranges import format_ranges
from scorewright.ingest.records.workdir import Workdir
from scorewright.ingest.views.allowance import ATTACHED, Allowance
from scorewright.ingest.views.gallery import forget_old_pictures, save_picture
from scorewright.ingest.views.opening import FindSigns
from scorewright.ingest.views.parts import PlanSoFar
from scorewright.ingest.views.pictures import Picture
from scorewright.ingest.views.request import Request, ResolvedRequest

# Where pictures are attached, unwritten bars come in batches that end with a system, or failing that with a bar.
ENOUGH_AT_SYSTEM = 4
ENOUGH_AT_BAR = 8

_PAGE_THEN_BARS = (
    "A page's first picture is the whole page, with its titles; the others are its bars at reading size. "
    "`whole` gives the first alone."
)


@dataclass(frozen=True)
class Shown:
    # Each with its caption.
    pictures: list[tuple[Path, str]]
    notes: list[str]


def show(
    workdir: Workdir, request: Request, plan: PlanSoFar, find_signs: FindSigns, allowance: Allowance = ATTACHED
) -> Shown:
    resolved_places = [ResolvedRequest(workdir, place, plan, find_signs) for place in request.places()]
    resolved = resolved_places[-1]
    pictures: list[tuple[Path, str]] = []
    legends: dict[str, str] = {}
    size, unsent, page = 0, None, None
    for picture in islice((picture for each in resolved_places for picture in each.pictures()), request.skip, None):
        is_enough = _enough(request, allowance, len(pictures), picture, starts_page=page not in (None, picture.page.id))
        if is_enough or size + len(png := picture.draw().png()) > allowance.size:
            unsent = picture
            break
        size, page = size + len(png), picture.page.id
        pictures.append((save_picture(workdir.path, picture.name, png), picture.caption))
        # Legends that differ only in their example are said once.
        legends = {legend[:40]: legend for legend in picture.legends} | legends
    forget_old_pictures(workdir.path)
    notes = list(dict.fromkeys(note for each in resolved_places for note in each.notes()))
    if not pictures and not resolved.piece.pending and (request.skip or not request.unwritten):
        why = f"there are no more than {request.skip} pictures" if request.skip else "no bar matches the request"
        raise UsageError(f"nothing to show in {workdir.path}: {why}", notes)
    if request.is_page_with_bars and len(pictures) > 1 and not request.skip:
        notes.insert(0, _PAGE_THEN_BARS)
    return Shown(
        pictures, [*sorted(legends.values()), *notes, *_what_next(request, resolved, plan, len(pictures), unsent)]
    )


def _enough(request: Request, allowance: Allowance, sent: int, coming: Picture, *, starts_page: bool) -> bool:
    if allowance is ATTACHED:
        at_a_break = (coming.starts_system and sent >= ENOUGH_AT_SYSTEM) or (
            coming.starts_bars and sent >= ENOUGH_AT_BAR
        )
    else:
        at_a_break = starts_page and coming.starts_bars
    return allowance.is_spent(sent, starts_page) or (request.unwritten and at_a_break)


def _what_next(
    request: Request, resolved: ResolvedRequest, plan: PlanSoFar, sent: int, unsent: Picture | None
) -> list[str]:
    if request.unwritten and sent and (not unsent or unsent.starts_bars):
        last = not unsent and not resolved.piece.pending
        return ["These are the last unwritten bars." if last else "Write these bars, then ask for `next` again."]
    if unsent and request.unwritten:
        return [
            f"These bars have more to show. See it now with `next` and `skip` {request.skip + sent}; or write the "
            'staves seen, in bars marked "partial": true, and ask for `next` with no skip.'
        ]
    if request.unwritten and resolved.waits_for_pages:
        return ["Ask for `next` again."]
    if unsent or resolved.waits_for_pages:
        return [f"More follows: make the same request with `skip` {request.skip + sent}."]
    return [_nothing_unwritten(request, resolved.piece.bar_count, plan)] if request.unwritten else []


def _nothing_unwritten(request: Request, bar_count: int, plan: PlanSoFar) -> str:
    if not bar_count:
        return "No bars are numbered yet."
    if request.page or request.system or request.bars or request.staves:
        return "All that was asked for is written."
    staves = range(1, len(plan.staves) + 1)
    if partial := [n for n in range(1, bar_count + 1) if any((n, staff) not in plan.written for staff in staves)]:
        return (
            f'Every printed staff is written. Bars {format_ranges(partial)} lack hidden staves; drop their "partial".'
        )
    return f"All {bar_count} bars are written."
