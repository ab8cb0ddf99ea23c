"""Mending MuseScore 3's MusicXML export from the file itself: bar repeats, nested tuplets and hairpins."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

from scorewright.core.musicxml.markup import NOTE_TYPES
from scorewright.core.score.model import MAX_VOICES
from scorewright.core.score.time import WHOLE, value_length
from scorewright.editor.mscx.walk import Element, add, is_grace, remove

_VALUE_OF_TYPE = {kind: value for value, kind in NOTE_TYPES.items()}
_WEDGES = {"0": "crescendo", "1": "diminuendo"}


def mend_part(staves: list[Element], body: Element) -> None:
    """`staves` are the part's in the MSCX, and `body` is its exported `<part>`."""
    for wedge in list(body.iter("wedge")):
        remove(wedge)
    for index, staff in enumerate(staves):
        measures = [measure for measure in staff.iterfind("Measure") if measure.find("multiMeasureRest") is None]
        _mend_staff(measures, index, body.findall("measure"))
        _restate_hairpins(measures, index, body)


def _restate_hairpins(measures: list[Element], index: int, body: Element) -> None:
    """The export now and then writes an end twice, and after six of those writes no more hairpins."""
    bars, divisions = body.findall("measure"), int(body.findtext("measure/attributes/divisions") or 1)
    opening = next((n + 1 for n, child in enumerate(bars[0]) if child.find("divisions") is not None), 0)
    for number, measure in enumerate(measures[: len(bars)]):
        for spanner, start in _hairpins(measure):
            last = number + int(spanner.findtext("next/location/measures") or 0)
            end = start + Fraction(spanner.findtext("next/location/fractions") or 0)
            ends = (number, start, _WEDGES[spanner.findtext("HairPin/subtype") or "0"]), (last, end, "stop")
            for bar, time, kind in ends if last < len(bars) else ():
                # After the first <attributes>, which has the divisions that the offset counts in.
                direction = add(bars[bar], "direction", at=0 if bar else opening)
                direction.set("placement", spanner.findtext("HairPin/placement") or "below")
                add(add(direction, "direction-type"), "wedge").attrib.update(
                    {"type": kind, "number": f"{index}.{number}.{start}"}
                )
                add(direction, "offset", f"{float(4 * time * divisions):.6f}")
                add(direction, "staff", index + 1)


def _hairpins(measure: Element) -> Iterator[tuple[Element, Fraction]]:
    """Each that starts in the measure, with its time there in whole notes."""
    for voice in measure.iterfind("voice"):
        now, tuplets = Fraction(0), dict(_in_tuplets(voice))
        for child in voice:
            if child.tag == "location":
                now += Fraction(child.findtext("fractions") or 0)
            elif child in tuplets:
                now += _length(child, tuplets[child])
            elif child.find("HairPin") is not None and (child.findtext("HairPin/subtype") or "0") in _WEDGES:
                yield child, now


def _length(element: Element, around: list[Element]) -> Fraction:
    if (value := _VALUE_OF_TYPE.get(element.findtext("durationType") or "")) is None:
        return Fraction(element.findtext("duration") or 0)
    ratios = (Fraction(int(t.findtext("normalNotes") or 1), int(t.findtext("actualNotes") or 1)) for t in around)
    return Fraction(value_length(value, int(element.findtext("dots") or 0)), WHOLE) * prod(ratios)


def _mend_staff(measures: list[Element], index: int, exported: list[Element]) -> None:
    was_repeat = False
    for measure, bar in zip(measures, exported, strict=False):
        if (is_repeat := measure.find("voice/RepeatMeasure") is not None) != was_repeat:
            style = add(add(bar, "attributes", at=0), "measure-style")
            style.set("number", str(index + 1))
            add(style, "measure-repeat").set("type", "start" if is_repeat else "stop")
        was_repeat = is_repeat
        for number, voice in enumerate(measure.iterfind("voice"), index * MAX_VOICES + 1):
            if len(voice.findall("Tuplet")) > 1:
                notes = bar.findall(f"note[voice='{number}'][duration]")
                _mend_nested_tuplets(list(_in_tuplets(voice)), [note for note in notes if note.find("chord") is None])


def _in_tuplets(voice: Element) -> Iterator[tuple[Element, list[Element]]]:
    """Each chord or rest, with the tuplets around it."""
    around: list[Element] = []
    for child in voice:
        if child.tag == "Tuplet":
            around = [*around, child]
        elif child.tag == "endTuplet":
            around = around[:-1]
        elif child.tag in ("Chord", "Rest") and not is_grace(child):
            yield child, around


def _mend_nested_tuplets(saved: list[tuple[Element, list[Element]]], notes: list[Element]) -> None:
    """The export has the right durations, but only the inner ratio and a note value guessed from that."""
    if len(saved) != len(notes) or all(len(around) < 2 for _, around in saved):
        return
    for n, ((element, around), note) in enumerate(zip(saved, notes, strict=True)):
        if not around:
            continue
        for old in note.xpath("type | dot | time-modification | notations/tuplet"):
            remove(old)
        add(note, "type", element.findtext("durationType"))
        note.extend(add(note, "dot") for _ in range(int(element.findtext("dots") or 0)))
        counts = {side: [int(t.findtext(f"{side}Notes") or 1) for t in around] for side in ("actual", "normal")}
        ratio, notations = add(note, "time-modification"), add(note, "notations")
        for side, numbers in counts.items():
            add(ratio, f"{side}-notes", prod(numbers))
        for level, tuplet in enumerate(around):
            if n == 0 or tuplet not in saved[n - 1][1]:
                start = add(notations, "tuplet")
                start.attrib.update({"type": "start", "number": str(level + 1)})
                for side, numbers in counts.items():
                    add(add(start, f"tuplet-{side}"), "tuplet-number", numbers[level])
            if n + 1 == len(saved) or tuplet not in saved[n + 1][1]:
                add(notations, "tuplet").attrib.update({"type": "stop", "number": str(level + 1)})
