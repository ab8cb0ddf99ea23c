"""Which staves and instruments a linked part has, when those of the full score change."""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from scorewright.core.score.model import MAX_VOICES
from scorewright.editor.mscx.elements.staves import Staff, staves_of
from scorewright.editor.mscx.elements.system import rearranging
from scorewright.editor.mscx.elements.walk import Element, remove, unlinked_copy
from scorewright.editor.mscx.linked.scores import LinkedPart, LinkedScores

_OF_A_PART = ("trackName", "Instrument")
_OF_A_STAFF = ("StaffType", "defaultClef", "defaultConcertClef", "defaultTransposingClef")


def voices_of(staff: Staff) -> dict[int, int]:
    """This linked staff's voice for each voice of the full score's staff that it shows."""
    number = len(staff.body.xpath("preceding-sibling::Staff"))
    tracks = [(int(t.get("sTrack", 0)), int(t.get("dstTrack", 0))) for t in staff.body.xpath("../Tracklist")]
    voices = {source % MAX_VOICES: own % MAX_VOICES for source, own in tracks if own // MAX_VOICES == number}
    return voices or {voice: voice for voice in range(MAX_VOICES)}


@contextmanager
def following_staves(scores: LinkedScores, leaders: dict[Staff, Staff]) -> Iterator[None]:
    """`leaders` gives the full score's staff for each staff of a part. A part with no staff left is dropped."""
    before = [staff.setup for staff in staves_of(scores.file)]
    settings = [
        (own, model, tag, _saved(model, tag))
        for staff, leader in leaders.items()
        for own, model, tags in ((staff.part, leader.part, _OF_A_PART), (staff.setup, leader.setup, _OF_A_STAFF))
        for tag in tags
    ]
    yield
    for own, model, tag, saved in settings:
        if _saved(model, tag) != saved:
            _copy_setting(model, own, tag)
    now = {staff.setup: number for number, staff in enumerate(staves_of(scores.file))}
    if list(now) == before:
        return
    numbers = {number: now.get(setup) for number, setup in enumerate(before)}
    for part in list(scores.parts):
        staves = [staff for staff in leaders if staff.body.getparent() is part.score]
        gone = [staff for staff in staves if leaders[staff].setup not in now]
        if gone and gone == staves:
            scores.drop(part)
            for staff in gone:
                remove(staff.body)
        else:
            _renumber(part, staves, gone, numbers)


def _saved(holder: Element, tag: str) -> list[bytes]:
    return [etree.tostring(child, with_tail=False) for child in holder.iterchildren(tag)]


def _copy_setting(model: Element, own: Element, tag: str) -> None:
    old = own.findall(tag)
    at = own.index(old[0]) if old else len(own)
    remove(*old)
    own[at:at] = [unlinked_copy(child) for child in model.iterchildren(tag)]


def _renumber(part: LinkedPart, staves: list[Staff], gone: list[Staff], numbers: dict[int, int | None]) -> None:
    """`numbers` leads from the old numbers of the full score's staves to the new, counted from 0."""
    links = [(link, int(link.text)) for link in part.score.xpath("Part/Staff/linkedTo") if link.text.isdecimal()]
    holders = {link: link.getparent() for link, _ in links}
    remove(*holders)
    if gone:
        with rearranging(staves):
            for staff in gone:
                remove(staff.part, staff.body)
    for link, old in reversed(links):
        if (number := numbers.get(old - 1)) is not None:
            link.text = str(number + 1)
            holders[link].insert(len(holders[link].findall("eid")), link)
    own = {old: new for new, old in enumerate(n for n, staff in enumerate(staves) if staff not in gone)}
    for track in part.score.findall("Tracklist"):
        for name, renumbering in (("sTrack", numbers), ("dstTrack", own)):
            old, voice = divmod(int(track.get(name, 0)), MAX_VOICES)
            if (number := renumbering.get(old)) is None:
                remove(track)
            else:
                track.set(name, str(number * MAX_VOICES + voice))
