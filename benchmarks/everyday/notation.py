"""The MusicXML elements that the pieces are written in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from benchmarks.musicxml import Element

Bar = list[Element]

QUARTER = 12
TRIPLET_EIGHTH = 4
VALUES = {48: "whole", 36: "half", 24: "half", 18: "quarter", 12: "quarter", 6: "eighth", 4: "eighth"}
DOTTED = (36, 18)
STEPS = "CDEFGAB"
SEMITONES = (0, 2, 4, 5, 7, 9, 11)
CLEFS = {"treble": ("G", 2), "bass": ("F", 4), "guitar": ("G", 2), "percussion": ("percussion", 2), "tab": ("TAB", 5)}


def element(tag: str, /, *content: Element | str | int | None, **attributes: str | int) -> Element:
    """An element of children or text. None is left out, and an attribute's underscores become hyphens."""
    made = etree.Element(tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
    for item in content:
        if isinstance(item, str | int):
            made.text = str(item)
        elif item is not None:
            made.append(item)
    return made


@dataclass(frozen=True)
class Key:
    """A major key. A `place` counts the lines and spaces up from C0, so middle C is 28."""

    fifths: int

    @property
    def tonic(self) -> int:
        return 4 * self.fifths % 7

    def alter(self, place: int) -> int:
        return (self.fifths - "FCGDAEB".index(STEPS[place % 7]) + 6) // 7

    def midi(self, place: int) -> int:
        return 12 * (place // 7 + 1) + SEMITONES[place % 7] + self.alter(place)

    def pitch(self, place: int) -> Element:
        step, octave = element("step", STEPS[place % 7]), element("octave", place // 7)
        return element("pitch", step, element("alter", self.alter(place)), octave)

    def chord_note(self, tag: str, place: int) -> Element:
        # Verovio would print an alteration of 0 as a natural.
        alter = element(f"{tag}-alter", self.alter(place)) if self.alter(place) else None
        return element(tag, element(f"{tag}-step", STEPS[place % 7]), alter)


def unpitched(place: int) -> Element:
    return element("unpitched", element("display-step", STEPS[place % 7]), element("display-octave", place // 7))


def note(
    pitch: Element,
    length: int,
    *,
    voice: int = 1,
    staff: int = 1,
    stem: str = "",
    head: str = "",
    in_chord: bool = False,
    instrument: str = "",
) -> Element:
    triplet = element("time-modification", element("actual-notes", 3), element("normal-notes", 2))
    return element(
        "note",
        element("chord") if in_chord else None,
        pitch,
        element("duration", length),
        element("instrument", id=instrument) if instrument else None,
        element("voice", voice),
        element("type", VALUES[length]),
        element("dot") if length in DOTTED else None,
        triplet if length == TRIPLET_EIGHTH else None,
        element("stem", stem) if stem else None,
        element("notehead", head) if head else None,
        element("staff", staff),
    )


def bar_rest(length: int) -> Element:
    return element("note", element("rest", measure="yes"), element("duration", length), element("voice", 1))


def backup(length: int) -> Element:
    return element("backup", element("duration", length))


def beamed(notes: Bar, beat: int = QUARTER) -> Bar:
    """The notes of one voice, with the eighths of each beat beamed and the triplets marked."""
    beats, now = [], 0
    for each in notes:
        if each.find("chord") is None:
            beats.append((now // beat if each.findtext("type") == "eighth" else -1, each))
            now += length_of(each)
    for number, members in groupby(beats, key=lambda pair: pair[0]):
        group = [each for _, each in members]
        if number >= 0 and len(group) > 1:
            for each, role in zip(group, ["begin", *["continue"] * (len(group) - 2), "end"], strict=True):
                each.append(element("beam", role, number=1))
            if length_of(group[0]) == TRIPLET_EIGHTH:
                group[0].append(element("notations", element("tuplet", type="start")))
                group[-1].append(element("notations", element("tuplet", type="stop")))
    return notes


def length_of(event: Element) -> int:
    return int(event.findtext("duration", "0"))


def add_technical(to: Element, *signs: Element) -> None:
    to.append(element("notations", element("technical", *signs)))


def add_lyrics(notes: Iterable[Element], line: str, verse: int = 1, placement: str = "below") -> None:
    """Sing `line`, whose syllables are parted by hyphens, over and over, and stop at the end of a word."""
    waiting, words = list(notes), line.split()
    for turn in range(len(waiting)):
        syllables = words[turn % len(words)].split("-")
        if len(syllables) > len(waiting):
            return
        roles = ["single"] if len(syllables) == 1 else ["begin", *["middle"] * (len(syllables) - 2), "end"]
        for text, role in zip(syllables, roles, strict=True):
            sung = element("text", text)
            waiting.pop(0).append(element("lyric", element("syllabic", role), sung, number=verse, placement=placement))


def direction(*signs: Element, **sound: str | int) -> Element:
    types = [element("direction-type", sign) for sign in signs]
    return element("direction", *types, element("sound", **sound) if sound else None, placement="above")


def words(text: str, **sound: str | int) -> Element:
    return direction(element("words", text), **sound)


def rehearsal(text: str) -> Element:
    return direction(element("rehearsal", text))


def metronome(beat: int, per_minute: int) -> Element:
    dot = element("beat-unit-dot") if beat in DOTTED else None
    mark = element("metronome", element("beat-unit", VALUES[beat]), dot, element("per-minute", per_minute))
    return direction(mark, tempo=per_minute * beat // QUARTER)


def add_repeat(bars: Sequence[Bar], times: int = 2, endings: bool = False) -> None:
    """Repeat `bars`. With `endings`, the last two are the ending that leads back and the one that leads on."""
    bars[0].insert(0, element("barline", element("repeat", direction="forward"), location="left"))
    back = element("repeat", direction="backward", times=times)
    if not endings:
        bars[-1].append(element("barline", element("bar-style", "light-heavy"), back, location="right"))
        return
    passes, label = ", ".join(map(str, range(1, times))), {2: "1.", 3: "1, 2.", 4: "1.-3."}[times]
    bars[-2].insert(0, element("barline", element("ending", label, number=passes, type="start"), location="left"))
    stop = element("ending", number=passes, type="stop")
    bars[-2].append(element("barline", element("bar-style", "light-heavy"), stop, back, location="right"))
    bars[-1].insert(0, element("barline", element("ending", f"{times}.", number=times, type="start"), location="left"))
    bars[-1].append(element("barline", element("ending", number=times, type="discontinue"), location="right"))


def measure_style(sign: Element) -> Element:
    return element("attributes", element("measure-style", sign))


@dataclass
class Part:
    name: str
    program: int
    clefs: Sequence[str]
    bars: list[Bar]
    # Staff details or a transposition.
    attributes: Sequence[Element] = ()
    # A percussion part's MIDI key for each of its instrument ids.
    drums: dict[str, int] = field(default_factory=dict)


def score(title: str, key: Key, metre: tuple[int, int], *parts: Part, pickup: bool = False) -> Element:
    credits = element("creator", "Scorewright", type="composer"), element("rights", "Free to copy and to play")
    listed = element("part-list", *(_score_part(part, f"P{n}", n) for n, part in enumerate(parts, 1)))
    made = element("score-partwise", element("movement-title", title), element("identification", *credits), listed)
    made.set("version", "3.1")
    for n, part in enumerate(parts, 1):
        measures = [element("measure", *bar, number=number) for number, bar in enumerate(part.bars, 0 if pickup else 1)]
        measures[0].insert(0, _attributes(part, key, metre))
        if pickup:
            measures[0].set("implicit", "yes")
        measures[-1].append(element("barline", element("bar-style", "light-heavy"), location="right"))
        made.append(element("part", *measures, id=f"P{n}"))
    return made


def _score_part(part: Part, identifier: str, channel: int) -> Element:
    names, sounds = [], []
    for name in part.drums or [f"{identifier}-I1"]:
        names.append(
            element("score-instrument", element("instrument-name", name if part.drums else part.name), id=name)
        )
        key = element("midi-unpitched", part.drums[name] + 1) if part.drums else None
        midi = element("midi-channel", 10 if part.drums else channel), element("midi-program", part.program), key
        sounds.append(element("midi-instrument", *midi, id=name))
    return element("score-part", element("part-name", part.name), *names, *sounds, id=identifier)


def _attributes(part: Part, key: Key, metre: tuple[int, int]) -> Element:
    clefs = []
    for number, name in enumerate(part.clefs, 1):
        sign, line = CLEFS[name]
        octave = element("clef-octave-change", -1) if name == "guitar" else None
        clefs.append(element("clef", element("sign", sign), element("line", line), octave, number=number))
    return element(
        "attributes",
        element("divisions", QUARTER),
        element("key", element("fifths", 0 if part.drums else key.fifths)),
        element("time", element("beats", metre[0]), element("beat-type", metre[1])),
        element("staves", len(clefs)),
        *clefs,
        *part.attributes,
    )
