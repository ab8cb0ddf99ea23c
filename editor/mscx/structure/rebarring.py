"""Moving the barlines of a passage while all its music keeps its time."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.notation.signs import Metre
from scorewright.core.notation.time import Ticks, format_wholes
from scorewright.core.ranges import name_bars
from scorewright.core.score.model import MAX_BARS, MAX_VOICES
from scorewright.editor.mscx.elements.measures import bar_rest, length_of
from scorewright.editor.mscx.elements.spanners import Span, find_spans, join, places_of
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.walk import LINK_TAGS, Element, add, is_grace, remove, step, timed
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.structure.remarks import StaffError
from scorewright.editor.mscx.structure.splitting import note_values, rest_of, tied_pieces

# Children of a `<Measure>` that suited only the old bars.
_DROPPED_FROM_BAR = {"voice", "stretch", "irregular", "eid", *LINK_TAGS, "MeasureNumber", "LayoutBreak"}
_DROPPED_FROM_BAR |= {"vspacer", "vspacerUp", "vspacerDown", "vspacerFixed", "breakMultiMeasureRest"}


@dataclass
class _Block:
    """What a barline may not part: a whole tuplet, or else one child of a voice."""

    time: Ticks
    length: Ticks
    elements: list[Element]
    # At a barline, it belongs to the bar before.
    closes: bool = False


@dataclass(frozen=True)
class _Grid:
    """Times count from the start of the passage."""

    first_bar: int
    metre: Metre
    old: list[Ticks]
    new: list[Ticks]
    # Where the first full bar starts.
    downbeat: Ticks

    def bar_at(self, time: Ticks, closes: bool = False) -> int:
        """The index of the new bar."""
        found = (bisect_left if closes else bisect_right)(self.new, time) - 1
        return min(max(found, 0), len(self.new) - 2)

    def within_bar(self, time: Ticks) -> Ticks:
        return (time - self.downbeat) % self.metre.length

    def old_number(self, time: Ticks) -> int:
        return self.first_bar + bisect_right(self.old, time) - 1


def rebar(file: ScoreFile, staves: list[Staff], first: int, last: int, metre: Metre) -> tuple[int, list[str]]:
    """Returns the number that the passage's last bar now has, and remarks."""
    score = file.score
    spans = find_spans(places_of(score))
    grid = _grid(staves, first, last, metre)
    count = len(grid.new) - 1
    if len(staves[0].measures) + count - (last - first + 1) > MAX_BARS:
        raise UsageError(f"in {metre} the score would be past the limit of {MAX_BARS:,} bars; take a longer metre")
    had_breaks = any(measure.find("LayoutBreak") is not None for measure in staves[0].measures[first - 1 : last - 1])
    for number, staff in enumerate(staves, 1):
        spans += _rebar_staff(staff, number, grid)
    places = places_of(score)
    for span in spans:
        join(span, places[span.start], places[span.end])
    short = {first + n for n, (start, end) in enumerate(pairwise(grid.new)) if n and end - start != metre.length}
    remarks = [f"bars {first}-{last} are now bars {first}-{first + count - 1}"]
    if grid.new[-1] > grid.old[-1]:
        remarks.append("the last of them is filled up with rests")
    if short:
        remarks.append(f"{name_bars(short)}: short, to keep a repeat, key or double barline in its place")
    if had_breaks:
        remarks.append("their line and page breaks were removed")
    return first + count - 1, remarks


def _grid(staves: list[Staff], first: int, last: int, metre: Metre) -> _Grid:
    top = staves[0]
    old = [0, *accumulate(top.bar_lengths()[first - 1 : last])]
    is_pickup = old[1] < length_of(top.time_signatures()[first - 1]) and last > first
    downbeat = old[1] % metre.length if is_pickup else 0
    fixed = {
        old[n + 1]
        for staff in staves
        for n, (before, after) in enumerate(pairwise(staff.measures[first - 1 : last]))
        if _must_be_parted(before, after)
    }
    # Rests would come between a note and its tie, or lengthen a repeated passage.
    may_fill = not any(
        measure.xpath("endRepeat | Jump | voice/Chord[last()]/Note/Spanner[@type='Tie']/next")
        for measure in (staff.measures[last - 1] for staff in staves)
    )
    end = old[-1] + (downbeat - old[-1]) % metre.length if may_fill else old[-1]
    return _Grid(first, metre, old, sorted({0, *range(downbeat, end, metre.length), *fixed, end}), downbeat)


def _must_be_parted(before: Element, after: Element) -> bool:
    return (
        before.getnext() is not after
        or any(_ends_bar(child) for child in before)
        or any(child.tag in ("startRepeat", "Marker", "StaffTypeChange") and not _ends_bar(child) for child in after)
        or bool(before.xpath("voice/BarLine[subtype != 'normal' and not(following-sibling::Chord)]"))
        or bool(after.xpath("voice/KeySig | voice/Spanner[@type='Volta']"))
    )


def _ends_bar(child: Element) -> bool:
    # "coda" labels To Coda, and the coda itself is "codab".
    return child.tag in ("endRepeat", "Jump") or (child.tag == "Marker" and child.findtext("label") in ("fine", "coda"))


def _rebar_staff(staff: Staff, number: int, grid: _Grid) -> list[Span]:
    old = staff.measures[grid.first_bar - 1 :][: len(grid.old) - 1]
    new = _new_measures(old, staff, grid)
    ties: list[Span] = []
    for voice in range(MAX_VOICES):
        bars: list[list[_Block]] = [[] for _ in new]
        for block in _blocks(old, voice, number, grid):
            for piece in _cut(block, grid, ties):
                bars[grid.bar_at(piece.time, piece.closes)].append(piece)
        for measure, blocks, (start, end) in zip(new, bars, pairwise(grid.new), strict=True):
            if not voice:
                blocks = _filled(blocks, start, end, grid)
            _write_voice(measure, voice, blocks, start)
    # Each goes before the old bar in which it starts, so that frames stay between the same notes.
    for measure, start in zip(new, grid.new, strict=False):
        old[min(grid.old_number(start) - grid.first_bar, len(old) - 1)].addprevious(measure)
    remove(*old)
    return ties


def _new_measures(old: list[Element], staff: Staff, grid: _Grid) -> list[Element]:
    """The new measures, with the repeats, jumps and other settings of the old ones, but no voices yet."""
    new = [etree.Element("Measure") for _ in grid.new[1:]]
    for measure, (start, end) in zip(new, pairwise(grid.new), strict=True):
        if end - start != grid.metre.length:
            measure.set("len", format_wholes(end - start))
        if staff.is_top and grid.within_bar(start):
            add(measure, "irregular", 1)
    for measure, (start, end) in zip(old, pairwise(grid.old), strict=True):
        for child in list(measure):
            if _ends_bar(child) or (child.tag == "LayoutBreak" and measure is old[-1]):
                new[grid.bar_at(end, closes=True)].append(child)
            elif child.tag not in _DROPPED_FROM_BAR:
                new[grid.bar_at(start)].append(child)
    return new


def _blocks(measures: list[Element], voice_number: int, staff: int, grid: _Grid) -> list[_Block]:
    blocks: list[_Block] = []
    for measure, (start, end) in zip(measures, pairwise(grid.old), strict=True):
        for voice in measure.findall("voice")[voice_number : voice_number + 1]:
            for unwanted in voice.xpath("Beam | Segment | TimeSig | */BeamMode"):
                if not is_grace(next(unwanted.iterancestors())):
                    remove(unwanted)
            for element, onset, length, tuplets in timed(voice):
                time = start + onset
                if tuplets:
                    blocks[-1].length = max(blocks[-1].length, time + length - blocks[-1].time)
                elif element.tag == "Tuplet":
                    blocks.append(_Block(time, 0, _whole_tuplet(element)))
                elif time < end or not _served_old_barline(element):
                    closes = not length and (time == end or element.tag in ("Clef", "Breath"))
                    is_last = closes and time == grid.old[-1] and element.tag in ("BarLine", "Clef")
                    blocks.append(_Block(grid.new[-1] if is_last else time, length, [element], closes))
    for block in blocks:
        if what := _uncuttable(block, grid):
            cause = f"in {grid.metre} a barline would cut {what} in bar {grid.old_number(block.time)}, "
            raise StaffError(cause, staff, "; rewrite it first, or change the metre of other bars")
    return blocks


def _served_old_barline(element: Element) -> bool:
    """Whether something at the end of an old bar served only that barline."""
    return element.tag == "KeySig" or (element.tag == "BarLine" and element.findtext("subtype", "normal") == "normal")


def _whole_tuplet(start: Element) -> list[Element]:
    elements, depth = [start], 1
    for element in start.itersiblings():
        elements.append(element)
        depth += {"Tuplet": 1, "endTuplet": -1}.get(str(element.tag), 0)
        if not depth:
            break
    return elements


def _uncuttable(block: _Block, grid: _Grid) -> str:
    def is_cut(length: Ticks) -> bool:
        return grid.bar_at(block.time) != grid.bar_at(block.time + length, closes=True)

    element = block.elements[0]
    if element.tag in ("RepeatMeasure", "MeasureRepeat"):
        return "a bar repeat sign"
    if element.tag == "Tuplet":
        return "a tuplet" if is_cut(block.length) else ""
    if element.tag == "Chord" and element.xpath("Tremolo[starts-with(subtype, 'c')] | TremoloTwoChord"):
        return "a tremolo between two notes" if is_cut(2 * block.length) else ""
    return ""


def _cut(block: _Block, grid: _Grid, ties: list[Span]) -> list[_Block]:
    element, end = block.elements[0], block.time + block.length
    inside = grid.new[bisect_right(grid.new, block.time) : bisect_left(grid.new, end)]
    if not block.length or not (inside or element.findtext("durationType") == "measure"):
        return [block]
    pieces = [
        _Block(time, length, [])
        for start, stop in pairwise([block.time, *inside, end])
        for time, length in _as_values(start, stop, grid, is_rest=element.tag == "Rest")
    ]
    elements = tied_pieces(element, [piece.length for piece in pieces], ties)
    for piece, own in zip(pieces, elements, strict=True):
        piece.elements.append(own)
    return pieces


def _as_values(start: Ticks, end: Ticks, grid: _Grid, is_rest: bool) -> list[tuple[Ticks, Ticks]]:
    lengths = note_values(grid.within_bar(start), end - start, grid.metre, is_rest)
    if sum(lengths) != end - start:
        raise UsageError(f"bar {grid.old_number(start)} has a rhythm that no note values add up to; rewrite it first")
    return list(zip(accumulate(lengths, initial=start), lengths, strict=False))


def _filled(blocks: list[_Block], start: Ticks, end: Ticks, grid: _Grid) -> list[_Block]:
    """A first voice, with rests where the old music has ended, and one sign for a whole bar's rest."""
    if end > grid.old[-1]:
        spare = _as_values(grid.old[-1], end, grid, is_rest=True)
        blocks = blocks + [_Block(time, length, [rest_of(length)]) for time, length in spare]
    notes_and_rests = [block.elements[0] for block in blocks if block.length]
    is_plain = all(rest.tag == "Rest" and not rest.xpath("Spanner | Lyrics | visible") for rest in notes_and_rests)
    # What stands within the bar keeps the rest that it stands over.
    if is_plain and all(block.length or block.time in (start, end) for block in blocks):
        blocks = [*(block for block in blocks if not block.length), _Block(start, end - start, [])]
        blocks[-1].elements.append(bar_rest(end - start))
    return blocks


def _write_voice(measure: Element, number: int, blocks: list[_Block], start: Ticks) -> None:
    if not blocks:
        return
    while len(measure.findall("voice")) <= number:
        add(measure, "voice")
    voice, now = measure.findall("voice")[number], start
    for block in sorted(blocks, key=lambda block: (block.time, bool(block.length))):
        if block.time != now:
            voice.append(step(block.time - now))
        voice.extend(block.elements)
        now = block.time + block.length
