"""Bringing a file's joined stems, beams and arpeggios into line with a passage, and leaving a person's own alone.

They are worked out twice, for the bars as they were and as they are. Only what differs is done to the file.
"""

from collections.abc import Iterator

from lxml import etree

from scorewright.core.score.model import Bar, Event, Score
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.elements.walk import Element, put, remove
from scorewright.editor.mscx.linked.following import reshaping
from scorewright.editor.mscx.reading.score import Reading
from scorewright.editor.mscx.writing.heights import SPACER, Heights
from scorewright.editor.mscx.writing.joins import Joins, apply_setting
from scorewright.editor.mscx.writing.split_chords import Halves

# By the bar's number and the part's index.
JoinsByBar = dict[tuple[int, int], Joins]


def chords_by_place(reading: Reading) -> dict[tuple[int, ...], Element]:
    """Each chord's element by its bar, staff, voice and onset. The score must still be as it was read."""
    events = (each for bar in reading.score.busy_bars for each in _events_by_place(bar))
    return {place: reading.chords[event] for place, event in events if event in reading.chords}


def find_joins(
    score: Score, halves: Halves, bars: range, reading: Reading, chords: dict[tuple[int, ...], Element]
) -> JoinsByBar:
    """The joins that `score` needs in these bars, on the `chords` of the file that `reading` is of."""
    found = {}
    heights = [Heights(score, part, reading.measures) for part in score.parts]
    for bar in (score.bars[number - 1] for number in bars):
        own = {event: chords[place] for place, event in _events_by_place(bar) if place in chords}
        for index, of_part in enumerate(heights):
            found[bar.number, index] = Joins(bar, own, of_part, halves, reading.contexts[0][0].version)
    return found


def update_joins(document: ScoreDocument, before: JoinsByBar, after: JoinsByBar) -> None:
    changed = [place for place in after if _state(before[place]) != _state(after[place])]
    if not changed:
        return
    with reshaping(document.file):
        for number, index in changed:
            old, new = before[number, index], after[number, index]
            is_changed = _update_settings(old, new) | _update_beams(old, new)
            if is_changed and (old.spans_staves or new.spans_staves):
                for staff in document.score.parts[index].staves[:-1]:
                    distance = new.spacer_below(staff) if new.spans_staves else None
                    put(document.reading.measures[staff][number - 1], SPACER, distance)


def _events_by_place(bar: Bar) -> Iterator[tuple[tuple[int, ...], Event]]:
    for staff, staff_bar in enumerate(bar.staves):
        for voice, events in enumerate(staff_bar.voices):
            yield from (((bar.number, staff, voice, event.onset), event) for event in events if not event.grace)


def _pinned_beams(joins: Joins) -> dict[Element, bytes]:
    """The beams that have a fixed height. Any other follows the stems of its notes."""
    return {chord: etree.tostring(beam) for chord, beam in joins.beams.items() if beam.find("Fragment") is not None}


def _state(joins: Joins) -> object:
    return joins.settings, _pinned_beams(joins)


def _update_settings(old: Joins, new: Joins) -> bool:
    """Say whether any changed. One that the file lacked, though the old music called for it, stays unset."""
    is_changed = False
    for element, path in old.settings | new.settings:
        was, wanted = old.settings.get((element, path), ""), new.settings.get((element, path), "")
        # An arpeggio's span that no join sets is its mark's own.
        if was == wanted or (was and element.find(path) is None) or (path, wanted) == ("span", ""):
            continue
        apply_setting(element, path, wanted or None)
        is_changed = True
    return is_changed


def _update_beams(old: Joins, new: Joins) -> bool:
    was, wanted = _pinned_beams(old), _pinned_beams(new)
    changed = [chord for chord in was | wanted if was.get(chord) != wanted.get(chord)]
    for chord in changed:
        if (beam := chord.getprevious()) is None or beam.tag != "Beam":
            if chord in wanted:
                chord.addprevious(new.beams[chord])
            continue
        remove(*beam.xpath("StemDirection | Fragment"))
        if chord in wanted:
            beam.extend(list(new.beams[chord]))
    return bool(changed)
