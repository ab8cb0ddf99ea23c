"""Making linked staves and parts follow an edit that was made to the full score alone."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from itertools import pairwise, takewhile

from lxml import etree

from scorewright.core.score.model import MAX_VOICES
from scorewright.editor.mscx.elements.staves import Staff, staves_in, staves_of
from scorewright.editor.mscx.elements.walk import Element, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.merging import merge
from scorewright.editor.mscx.linked.multirests import without_multirests
from scorewright.editor.mscx.linked.part_staves import following_staves, voices_of
from scorewright.editor.mscx.linked.projection import View, project
from scorewright.editor.mscx.linked.scores import has_links, open_scores
from scorewright.editor.mscx.linked.spans import SpanFollower, spans_in

_ALL_VOICES = {voice: voice for voice in range(MAX_VOICES)}


@contextmanager
def reshaping(file: ScoreFile, leading: Collection[int] = ()) -> Iterator[list[Staff]]:
    """Yield the full score's staves. Whatever the block does to their music, the linked copies then have too.

    Of staves that are linked within the full score, the first leads, unless another's number is in `leading`.
    """
    if not has_links(file):
        with without_multirests(file.score):
            yield staves_of(file)
        return
    with open_scores(file) as (scores, links):
        main, *parts = scores.staves()
        before = _Before(main)
        leaders = {main[number - 1].origin: main[number - 1] for number in leading}
        within = [
            _Follower(View(staff, _ALL_VOICES, False), leader, before)
            for staff in main
            if (leader := leaders.get(staff.origin, main[staff.origin - 1])) is not staff
        ]
        beside = [
            _Follower(View(staff, voices_of(staff), staff.is_top), _counterpart(staff, main), before)
            for staves in parts
            for staff in staves
            if staff.origin
        ]
        with following_staves(scores, {each.view.staff: each.leader for each in beside}):
            yield staves_of(file)
        for followers in (within, beside):
            _follow(followers, staves_of(file), links)


def _counterpart(staff: Staff, main: list[Staff]) -> Staff:
    """A part's tablature follows the full score's, if that has one."""
    linked = [other for other in main if other.origin == staff.origin]
    return next((other for other in linked if other.group == staff.group), linked[0])


class _Before:
    """The full score as it was."""

    def __init__(self, main: list[Staff]) -> None:
        score, copy = main[0].score, etree.Element("Score")
        copy.extend(deepcopy(child) for child in score.iterchildren("Part", "Staff"))
        self.staves = staves_in(copy, main[0].version, main[0].at_concert_pitch)
        self.numbers = {staff.body: number for number, staff in enumerate(main)}
        self.bars = {measure: bar for staff in main for bar, measure in enumerate(staff.measures, 1)}
        self.spans_in = cache(spans_in)
        self.spans = self.spans_in(score)


class _Follower:
    def __init__(self, view: View, leader: Staff, before: _Before) -> None:
        self.view, self.leader, self._before = view, leader, before
        self._twins = dict(zip(leader.measures, view.staff.measures, strict=True))
        self.spans = SpanFollower(view, before.numbers[leader.body], before.spans, before.spans_in(view.staff.score))

    def follow_bars(self, leader: Staff, top: Staff, links: Links) -> None:
        view, before = self.view, self._before
        old_leader, old_top = before.staves[before.numbers[leader.body]], before.staves[0]
        twins = [self._twins.get(measure, etree.Element("Measure")) for measure in leader.measures]
        _arrange(view.staff.body, twins, top.measures)
        links_measures = view.staff.is_top and any(links.original_of(twin) is not None for twin in self._twins.values())
        for bar, (measure, twin) in enumerate(zip(leader.measures, twins, strict=True), 1):
            if links_measures:
                links.join(top.measures[bar - 1], twin)
            old_bar = before.bars.get(measure) if measure in self._twins else None
            compared = [(leader, old_leader), (top, old_top)] if view.shows_system else [(leader, old_leader)]
            if old_bar and all(_is_same(new.measures[bar - 1], old.measures[old_bar - 1]) for new, old in compared):
                continue
            old = project(view, old_leader, old_top, old_bar) if old_bar else None
            merge(twin, old, project(view, leader, top, bar), links)


def _follow(followers: list[_Follower], main: list[Staff], links: Links) -> None:
    numbers = {staff.body: number for number, staff in enumerate(main)}
    left = [each for each in followers if each.leader.body in numbers and each.view.staff.body.getparent() is not None]
    for each in left:
        each.follow_bars(main[numbers[each.leader.body]], main[0], links)
    spans_now = cache(spans_in)
    for each in left:
        each.spans.follow(numbers[each.leader.body], spans_now(main[0].score), spans_now(each.view.staff.score), links)


def _is_same(one: Element, other: Element) -> bool:
    return etree.tostring(one, with_tail=False) == etree.tostring(other, with_tail=False)


def _arrange(body: Element, twins: list[Element], models: list[Element]) -> None:
    """Make `twins` the staff's bars. Its frames stay between the bars that they were between."""
    wanted, opening = set(twins), len(_frames(body.iterchildren()))
    for measure in body.findall("Measure"):
        if measure not in wanted:
            remove(measure)
    if twins[0].getparent() is None:
        body.insert(opening, twins[0])
    for (before, twin), model in zip(pairwise(twins), models[1:], strict=True):
        if twin.getparent() is None:
            frames = _frames(before.itersiblings())[: len(_frames(model.itersiblings(preceding=True)))]
            [before, *frames][-1].addnext(twin)


def _frames(children: Iterator[Element]) -> list[Element]:
    return list(takewhile(lambda child: child.tag != "Measure", children))
