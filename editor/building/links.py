"""Slurs and ties that pass from one voice to another, which MuseScore 3's import drops or leaves open."""

from dataclasses import dataclass
from fractions import Fraction

from scorewright.core.score.model import Event, Note, Part, Score
from scorewright.core.score.spans import SLUR_STARTS
from scorewright.core.score.time import WHOLE
from scorewright.editor.building.mscx import paired_voices
from scorewright.editor.mscx.walk import Element, add, remove


@dataclass(frozen=True)
class _Anchor:
    chord: Element
    # Staff, voice, bar and onset, as MuseScore has them.
    place: tuple[int, int, int, int]


def restore_links(score: Score, part: Part, measures: list[list[Element]]) -> None:
    anchors: dict[Event, _Anchor] = {}
    for bar in score.bars:
        for _, voice, chords in paired_voices(measures, part, bar):
            staff = next(staff for staff in part.staves if voice.getparent() is measures[staff][bar.number - 1])
            number = measures[staff][bar.number - 1].findall("voice").index(voice)
            anchors |= {
                event: _Anchor(chord, (staff, number, bar.number, event.onset))
                for event, chord in chords.items()
                if event.notes
            }
    _restore_slurs(anchors)
    _restore_ties(anchors)


def _restore_slurs(anchors: dict[Event, _Anchor]) -> None:
    ends = {mark.value: anchor for event, anchor in anchors.items() for mark in event.marks if mark.name == "slur-end"}
    for event, start in anchors.items():
        labels = [mark.value for mark in event.marks if mark.name in SLUR_STARTS]
        crossing = [end for label in labels if (end := ends.get(label)) and end.place[:2] != start.place[:2]]
        for end in crossing[: max(0, len(labels) - len(start.chord.findall("Spanner/Slur")))]:
            _link("Slur", (start.chord, start.place), (end.chord, end.place))


def _restore_ties(anchors: dict[Event, _Anchor]) -> None:
    owners = {note: event for event in anchors for note in event.notes}

    def head(note: Note) -> tuple[Element, tuple[int, ...]]:
        """A chord's notes are saved from the lowest up."""
        event = owners[note]
        index = sorted(event.notes, key=lambda other: other.midi).index(note)
        return anchors[event].chord.findall("Note")[index], (*anchors[event].place, index)

    for note in owners:
        if note.tied_from is None or note.tied_from not in owners or note.drum:
            continue
        start, end = head(note.tied_from), head(note)
        if start[0].find("Spanner[Tie]/next") is None and end[0].find("Spanner[@type='Tie']/prev") is None:
            for open_tie in start[0].findall("Spanner[Tie]"):
                remove(open_tie)
            _link("Tie", start, end)


def _link(kind: str, start: tuple[Element, tuple[int, ...]], end: tuple[Element, tuple[int, ...]]) -> None:
    for (element, here), (_, there), way in ((start, end, "next"), (end, start, "prev")):
        spanner = add(element, "Spanner", at=0)
        spanner.set("type", kind)
        if way == "next":
            add(spanner, kind)
        location = add(add(spanner, way), "location")
        for tag, own, other in zip(("staves", "voices", "measures", "fractions", "notes"), here, there, strict=False):
            time = Fraction(other - own, WHOLE)
            if other != own:
                add(location, tag, f"{time.numerator}/{time.denominator}" if tag == "fractions" else other - own)
