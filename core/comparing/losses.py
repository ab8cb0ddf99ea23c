"""What one score has and another lacks."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

from scorewright.core.notation.harmony import parse_chord
from scorewright.core.notation.marks import MARKS, Mark
from scorewright.core.notation.signs import parse_key
from scorewright.core.notation.time import beam_count
from scorewright.core.ranges import name_bars
from scorewright.core.rules.beams import default_beams
from scorewright.core.score.model import Bar, Event, Part, Score

# What it is called in a message, and what tells one from another.
_Fact = tuple[str, object]

# Programs restate these freely, or show them by other means.
_NOT_COMPARED = ("stem", "staff", "at", "small", "hidden", "string", "fret", "slur-end", "trill-end")
_WORDS = ("text", "tech", "tempo", "doubt", "misprint")


class Loss(NamedTuple):
    what: str
    # None for what concerns the whole bar.
    part: Part | None
    bars: set[int]

    def __str__(self) -> str:
        what = f"{self.what} in {self.part.id}" if self.part else self.what
        return f"{what} ({name_bars(self.bars)})" if self.bars else what


def missing_from(copy: Score, original: Score, bars: Container[int] | None = None) -> list[str]:
    return [str(loss) for loss in lost_in(copy, original, bars)]


def lost_in(copy: Score, original: Score, bars: Container[int] | None = None) -> list[Loss]:
    """One for each kind of thing that `copy` has lost or changed, and for notes that it has gained."""
    if (len(copy.bars), copy.staff_count) != (len(original.bars), original.staff_count) or len(copy.parts) != len(
        original.parts
    ):
        shapes = (f"{len(score.bars)} bars on {score.staff_count} staves" for score in (copy, original))
        return [Loss("notes: it has {} where the plan has {}".format(*shapes), None, set())]
    found: dict[tuple[str, int | None], set[int]] = defaultdict(set)
    bars = range(1, len(original.bars) + 1) if bars is None else bars
    for ours, theirs in zip(original.bars, copy.bars, strict=True):
        for what, _ in _frame_facts(ours) - _frame_facts(theirs) if ours.number in bars else ():
            found[what, None].add(ours.number)
    for index, (part, copied_part) in enumerate(zip(original.parts, copy.parts, strict=True)):
        wanted, got = _part_facts(original, part, bars, copy), _part_facts(copy, copied_part, bars, copy)
        for number, (ours_, theirs_) in enumerate(zip(wanted, got, strict=True), 1):
            if ours_ == theirs_:
                continue
            surplus = Counter(ours_)
            surplus.subtract(Counter(theirs_))
            for (what, _), count in surplus.items():
                if count > 0 or (count and what == "notes"):
                    found[what, index].add(number)
    losses = [Loss(what, None if n is None else original.parts[n], bars) for (what, n), bars in found.items()]
    return sorted(losses, key=lambda loss: loss.what != "notes")


def _frame_facts(bar: Bar) -> Counter[_Fact]:
    facts: list[_Fact] = [("the bar's length", bar.length)]
    facts += [("a repeat sign", "start")] * bar.repeat_start + [("a repeat sign", "end")] * bool(bar.repeat_times)
    facts += [("an ending", bar.volta)] * bool(bar.volta)
    facts += [(f"the {bar.barline} barline", "")] * (
        bar.barline not in ("", "single", "final", "double") and not bar.repeat_times
    )
    facts += [("the metre", bar.metre.length)] * bool(bar.metre.terms and bar.shows_metre)
    return Counter([*facts, *((word, "") for word in (*bar.signs, *bar.jumps))])


def _part_facts(score: Score, part: Part, numbers: Container[int], saved: Score) -> list[list[_Fact]]:
    bars: list[list[_Fact]] = []
    signs = {(staff, "clef"): str(clef) for staff, clef in zip(part.staves, part.clefs, strict=True)}
    for bar in score.bars:
        facts: list[_Fact] = []
        if bar.number not in numbers and not any(bar.staves[staff].directions for staff in part.staves):
            bars.append(facts)
            continue
        for staff in part.staves:
            is_repeat = saved.bars[bar.number - 1].staves[staff].repeats_bar
            # A bar repeat plays the bar before, which is compared in its own place.
            for events in bar.staves[staff].voices if bar.number in numbers and not is_repeat else ():
                for event in events:
                    facts.extend(_event_facts(event, part))
                if part.clefs[staff - part.first_staff].sign != "TAB":
                    facts.extend(_beam_facts(events, bar, part))
            for onset, mark in bar.staves[staff].directions:
                if mark.name not in ("clef", "key"):
                    facts.extend(_mark_facts(mark))
                elif onset < bar.length:
                    signs[staff, mark.name] = mark.value
            # Clefs and keys count by what is in force, since a change may be put on either side of a barline.
            clef, key = signs[staff, "clef"], parse_key(signs.get((staff, "key"), "0"))
            if not clef.startswith(("unstated", "percussion", "tab")):
                facts.extend([("the clef", (staff - part.first_staff, clef))])
                facts.extend([("the key", (staff - part.first_staff, key.fifths, key.custom))])
            signs |= {(staff, m.name): m.value for _, m in bar.staves[staff].directions if m.name in ("clef", "key")}
        bars.append(facts if bar.number in numbers else [])
    return bars


def _beam_facts(events: list[Event], bar: Bar, part: Part) -> list[_Fact]:
    if not any(beam_count(event.value) for event in events):
        return []
    beams = default_beams(events, [event.beam for event in events], bar, part.manual_beams)
    beamable = (
        (e, beam) for e, beam in zip(events, beams, strict=True) if e.notes and beam_count(e.value) and not e.grace
    )
    return [("beaming", (e.onset, beam)) for e, beam in beamable if not any(t.strokes for t in e.tuplets)]


def _event_facts(event: Event, part: Part) -> list[_Fact]:
    if not (event.notes or event.marks or event.tuplets):
        return []
    facts: list[_Fact] = [
        ("lyrics", "".join(filter(str.isalnum, "".join(lyric.syllables)))) for lyric in event.lyrics if event.notes
    ]
    marks = set(event.marks)
    for note in event.notes:
        # MuseScore keeps a quarter-tone as a sign beside a plain pitch.
        pitch = (
            None
            if part.instrument.kit
            else (note.step, note.octave)
            if note.accidental in _MICROTONES or note.alter % 1
            else note.midi
        )
        facts += [
            ("notes", (None if event.grace else event.onset, event.length, pitch)),
            *[("ties", "")] * bool(note.tied_from),
        ]
        facts += [("printed accidentals", note.name)] * (note.accidental in ("#", "b", "n", "##", "bb"))
        marks.update(note.marks)
    if len(event.notes) == 1 and not (marks or event.tuplets):
        return facts
    if {"stacc", "tenuto"} <= {mark.name for mark in marks}:
        # MuseScore 4 holds a portato as these two.
        marks = {mark for mark in marks if mark.name not in ("stacc", "tenuto")} | {Mark("portato")}
    if Mark("trill-line") in marks:
        marks = {mark for mark in marks if mark.name != "trill"}
    facts += [("a chord's division between two staves", "")] * (len({note.staff for note in event.notes}) > 1)
    facts += [("a tremolo", "")] * any(tuplet.strokes for tuplet in event.tuplets)
    facts += [("the hiding of a tuplet's number", "")] * any(t.style == "h" and not t.strokes for t in event.tuplets)
    return [*facts, *(fact for mark in marks for fact in _mark_facts(mark))]


_MICROTONES = ("+", "d", "#+", "db")


def _mark_facts(mark: Mark) -> list[_Fact]:
    if mark.name in _NOT_COMPARED or MARKS[mark.name].group == "line-end" or mark.value.startswith("[4="):
        return []
    if mark in (Mark("head", "none"), Mark("head", "normal")):
        return []
    if mark.name in _WORDS:
        return [("words", "")]
    if mark.name == "chord":
        return [("chord symbols", parse_chord(mark.value).root)]
    return [("slurs" if MARKS[mark.name].tag == "slur" else f"!{mark.name}", "")]
