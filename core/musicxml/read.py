"""MusicXML as a score, with a list of all that could not be carried."""

from collections.abc import Collection
from copy import deepcopy

from lxml import etree

from scorewright.core.errors import InputError
from scorewright.core.memory import without_collection
from scorewright.core.musicxml.reading.bars import Extent, PartReader
from scorewright.core.musicxml.reading.fields import Element
from scorewright.core.musicxml.reading.harmony import read_naming
from scorewright.core.musicxml.reading.header import read_credits, read_footnotes, read_groups, read_page
from scorewright.core.musicxml.reading.lines import place_lines
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.musicxml.reading.parts import read_part
from scorewright.core.musicxml.reading.settle import settle_bar, settle_signs, snap
from scorewright.core.notation.signs import Metre
from scorewright.core.rules.accidentals import add_needed_accidentals
from scorewright.core.rules.spans import mark_octave_shifts, pair_lines, pair_slurs
from scorewright.core.rules.ties import link_ties
from scorewright.core.score.model import MAX_BARS, MAX_PART_STAVES, MAX_PARTS, Bar, Part, Score, StaffBar


def read_musicxml(root: Element, name: str, reserved_ids: Collection[str] = ()) -> tuple[Score, list[str]]:
    """`name` is for messages. No part is given one of `reserved_ids`."""
    score, losses = read_with_losses(root, name, reserved_ids)
    return score, losses.lines()


@without_collection()
def read_with_losses(root: Element, name: str, reserved_ids: Collection[str] = ()) -> tuple[Score, Losses]:
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(
            f"{name}: is XML but not a MusicXML score (it starts with <{root.tag!s}>); export it as MusicXML"
        )
    losses = Losses()
    try:
        score = _read(_by_part(root) if root.tag == "score-timewise" else root, name, set(reserved_ids), losses)
    except (ValueError, KeyError) as error:
        raise InputError(f"{name}: is not valid MusicXML ({error}); export the score again") from None
    return score, losses


def _read(root: Element, name: str, taken_ids: set[str], losses: Losses) -> Score:
    bodies = [body for body in root.findall("part") if body.find("measure") is not None]
    count = max((len(body.findall("measure")) for body in bodies), default=0)
    if not count:
        raise InputError(f"{name}: has no bars; check that it is the right file")
    if count > MAX_BARS or len(bodies) > MAX_PARTS:
        raise InputError(f"{name}: is past the limit of {MAX_BARS:,} bars and {MAX_PARTS} parts; split it by movement")
    parts: list[Part] = []
    for body in bodies:
        part = read_part(body, taken_ids, parts[-1].staves.stop if parts else 0, losses)
        if len(part.clefs) > MAX_PART_STAVES:
            raise InputError(f"{name}: {part.name!r} is past the limit of {MAX_PART_STAVES} staves a part; split it")
        parts.append(part)
        taken_ids.add(part.id)
    bars = [Bar(n + 1, Metre(), 0, [StaffBar() for _ in range(parts[-1].staves.stop)]) for n in range(count)]
    score = Score(
        parts, bars, read_credits(root, losses), read_groups(root, [b.get("id", "") for b in bodies]), read_page(root)
    )
    score.hide_empty_staves = root.find("part/measure/attributes/staff-details[@print-object='no']") is not None
    score.chord_names = read_naming(root)
    extents = [Extent() for _ in bars]
    readers = [PartReader(part, body, bars, extents, losses) for part, body in zip(parts, bodies, strict=True)]
    for reader in readers:
        reader.read()
    for bar, extent in zip(bars, extents, strict=True):
        settle_bar(bar, extent)
    read_footnotes(root, bars)
    for part, reader in zip(parts, readers, strict=True):
        for end in reader.line_ends:
            end.onset = snap(end.onset, bars[end.bar - 1])
        place_lines(reader.line_ends, bars, part, losses)
        _apply_rules(score, part, losses)
    return score


def _apply_rules(score: Score, part: Part, losses: Losses) -> None:
    flaws = [flaw for staff in part.staves for flaw in pair_lines(score, staff)]
    for flaw in flaws:
        losses.add("a line whose ends do not match", flaw.bar)
    events = score.events(part)
    for flaw in pair_slurs(score, events):
        losses.add("a slur with only one end", flaw.bar)
    settle_signs(score, part)
    mark_octave_shifts(score, part)
    link_ties(score, part, events)
    if not part.instrument.kit:
        add_needed_accidentals(score, part)


def _by_part(timewise: Element) -> Element:
    root = etree.Element("score-partwise")
    root.extend(deepcopy(child) for child in timewise if child.tag != "measure")
    bodies: dict[str, Element] = {}
    for measure in timewise.iterfind("measure"):
        for part in measure.iterfind("part"):
            part_id = part.get("id", "")
            if part_id not in bodies:
                bodies[part_id] = etree.SubElement(root, "part", id=part_id)
            etree.SubElement(bodies[part_id], "measure", dict(measure.attrib)).extend(map(deepcopy, part))
    return root
