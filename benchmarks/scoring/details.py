"""What the figures for notes and marks cannot see.

The details are the number of bars, metres, chord symbols by their tones, chord diagrams, figured bass, fingerings,
frets, noteheads, small notes, metronome marks, rehearsal marks, repeat counts, endings, jumps, syllables with their
verse and hyphen, and other words. Compare only scores that MuseScore has exported, so that they are spelt alike.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from benchmarks.musicxml import Element, is_printed, rounded_time, timed_elements, written_pitch
from benchmarks.scoring.chord_symbols import describe_chord
from benchmarks.scoring.notes import Difference, f1

_QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_JUMPS = ("segno", "coda", "dacapo", "dalsegno", "fine", "tocoda")
# Scorewright writes these into a score for the proofreader.
_OWN_WORDS = ("doubt", "misprint")

# A detail's kind and its value.
Found = Iterator[tuple[str, str]]


class Detail(NamedTuple):
    kind: str
    bar: int
    value: str


def read_details(score: Element, ignored: Collection[str] = ()) -> Counter[Detail]:
    parts = score.findall("part")
    found = Counter([Detail("bars", 0, str(len(parts[0].findall("measure"))))])
    for part in parts:
        for bar, onset, _, element in timed_elements(part):
            if is_printed(element):
                details = _of_element(element, f"@{rounded_time(onset)}", is_top_part=part is parts[0])
                found.update(Detail(kind, bar, value) for kind, value in details)
    metres = [detail for detail in found if detail.kind == "metre"]
    found -= Counter(later for earlier, later in pairwise(metres) if later.value == earlier.value)
    return Counter({detail: count for detail, count in found.items() if detail.kind not in ignored})


def details_f1(truth: Counter[Detail], result: Counter[Detail]) -> float:
    return f1((truth & result).total(), (truth + result).total())


def detail_differences(truth: Counter[Detail], result: Counter[Detail]) -> Iterator[Difference]:
    for verb, side in (("missed", truth - result), ("added", result - truth)):
        yield from (Difference(detail.bar, f"{verb} {detail.kind} {detail.value}") for detail in side.elements())


def letters_and_digits(text: str | None) -> str:
    return "".join(filter(str.isalnum, text or "")).lower()


def _of_element(element: Element, at: str, is_top_part: bool) -> Found:
    if element.tag == "note":
        yield from _of_note(element, at)
    elif element.tag == "harmony":
        yield from _of_harmony(element, at)
    elif element.tag == "figured-bass":
        figures = ("".join(part.text or "" for part in figure) for figure in element.iter("figure"))
        if text := " ".join(filter(None, figures)):
            yield "figures", text
    elif element.tag == "direction":
        yield from _of_direction(element)
    elif element.tag == "barline" and is_top_part:
        yield from _of_barline(element)
    elif element.tag == "attributes" and is_top_part and (time := element.find("time")) is not None:
        yield "metre", f"{time.findtext('beats')}/{time.findtext('beat-type')}"


def _of_note(note: Element, at: str) -> Found:
    if (head := note.findtext("notehead")) not in (None, "normal", "none"):
        yield "notehead", f"{at} {head}"
    if note.find("grace") is None and note.xpath("cue | type[@size='cue']"):
        yield "small", f"{at} {written_pitch(note)}"
    for fingering in note.iter("fingering"):
        yield "fingering", f"{at} {letters_and_digits(fingering.text)}"
    if (fret := note.findtext(".//fret")) and note.find("tie[@type='stop']") is None:
        yield "fret", f"{at} string {note.findtext('.//string')} fret {fret}"
    for lyric in note.findall("lyric"):
        if text := _joined_text(lyric, "text"):
            hyphen = "-" if lyric.findtext("syllabic") in ("begin", "middle") else ""
            yield "syllable", f"{at} verse {lyric.get('number')} {text}{hyphen}"


def _of_harmony(harmony: Element, at: str) -> Found:
    yield "chord", f"{at} {describe_chord(harmony)}"
    if (frame := harmony.find("frame")) is not None:
        stops = (f"{note.findtext('string')}:{note.findtext('fret')}" for note in frame.iter("frame-note"))
        yield "diagram", " ".join(sorted(stops))


def _of_direction(direction: Element) -> Found:
    sounds = {name for sound in direction.iter("sound") for name in sound.attrib}
    if jumps := [name for name in _JUMPS if name in sounds]:
        yield "jump", jumps[0]
    elif (metronome := direction.find(".//metronome")) is not None:
        yield "tempo", _quarters_a_minute(metronome)
    elif (mark := direction.findtext(".//rehearsal")) is not None:
        yield "rehearsal", letters_and_digits(mark)
    elif (words := _joined_text(direction, "words")) and not words.startswith(_OWN_WORDS):
        yield "words", words


def _of_barline(barline: Element) -> Found:
    for repeat in barline.iter("repeat"):
        yield "repeat", f"{repeat.get('direction')} x{repeat.get('times', '2')}"
    for ending in barline.iter("ending"):
        if ending.get("type") == "start":
            yield "ending", " ".join(re.findall(r"\d+", ending.get("number", "")))


def _quarters_a_minute(metronome: Element) -> str:
    """One number, or two where the mark gives a range."""
    beat = _QUARTERS.get(metronome.findtext("beat-unit") or "", 1)
    if metronome.find("beat-unit-dot") is not None:
        beat *= 1.5
    figures = re.findall(r"\d+", metronome.findtext("per-minute") or "")
    return " ".join(str(round(int(figure) * beat)) for figure in figures)


def _joined_text(parent: Element, tag: str) -> str:
    return letters_and_digits("".join(element.text or "" for element in parent.iter(tag)))
