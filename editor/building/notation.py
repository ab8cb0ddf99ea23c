"""Putting back the notation that MuseScore 3 can show but does not import."""

from collections.abc import Iterable
from copy import deepcopy

from scorewright.core.musicxml.markup import DOUBT_LABELS
from scorewright.core.musicxml.write_directions import DOUBT_COLOUR, usual_side
from scorewright.core.score.accidentals import courtesy_notes
from scorewright.core.score.marks import MARKS
from scorewright.core.score.model import MAX_VOICES, Bar, Part, Score, StaffBar
from scorewright.core.score.pitch import parse_pitch, staff_step
from scorewright.core.score.time import format_wholes
from scorewright.editor.building.changes import restore_changes
from scorewright.editor.building.links import restore_lines, restore_links
from scorewright.editor.building.mscx import paired_voices
from scorewright.editor.building.notes import restore_notes
from scorewright.editor.building.tuplets import mend_tuplets
from scorewright.editor.mscx import names
from scorewright.editor.mscx.read_frame import last_barline
from scorewright.editor.mscx.spanners import places_of
from scorewright.editor.mscx.walk import Element, add, insert_at, remove
from scorewright.editor.mscx.write_chords import set_syllables
from scorewright.editor.mscx.write_marks import make_system_tempo

_TIMED_TAGS = ("Chord", "Rest", "Tuplet", "endTuplet", "Beam", "location")


def restore_notation(root: Element, score: Score, measures: list[list[Element]]) -> None:
    spanners = places_of(root.findall("Score")[0])
    for part, element in zip(score.parts, root.findall("Score/Part"), strict=True):
        if part.instrument.kit:
            _restore_kit(element, part)
        restore_links(score, part, measures)
        restore_lines(score, part, measures, spanners)
        restore_changes(score, part, element, measures)
        _set_up_staves(element, part)
        if part.pedal_signs:
            _release_pedals_by_sign(measure for staff in part.staves for measure in measures[staff])
        courtesies = courtesy_notes(score, part)
        for bar in score.bars:
            for events, voice, paired in paired_voices(measures, part, bar):
                restore_notes(events, voice, paired, bar, part, courtesies)
                mend_tuplets(events, voice, paired)
            for staff in part.staves:
                measure = measures[staff][bar.number - 1]
                _place_marks(bar.staves[staff], part, measure)
                if bar.number > 1 and bar.movement is None:
                    _move_clef_before_barline(measure, measures[staff][bar.number - 2])
                if bar.staves[staff].repeats_bar:
                    _show_bar_repeat(measure, bar)
            _share_barline([measures[staff][bar.number - 1] for staff in part.staves], bar)
    for bar, measure in zip(score.bars, measures[0], strict=True):
        _restore_tempo_words(bar, measure)
    for text in root.iterfind(".//Lyrics/text"):
        if not len(text) and "‿" in (text.text or ""):
            set_syllables(text, (text.text or "").split("‿"))
    _colour_doubts(root)


def _set_up_staves(element: Element, part: Part) -> None:
    has_notation = any(clef.sign != "TAB" for clef in part.clefs)
    for staff, clef in zip(element.iterfind("Staff"), part.clefs, strict=True):
        if part.small:
            add(staff.findall("StaffType")[0], "small", 1)
        # A tablature under a staff has the same notes, which are not to sound twice.
        for voice in range(MAX_VOICES) if clef.sign == "TAB" and has_notation else ():
            add(staff, f"playbackVoice{voice + 1}", 0)


def _release_pedals_by_sign(measures: Iterable[Element]) -> None:
    """They stay lines, unseen, because only those are played."""
    for pedal in (pedal for measure in measures for pedal in measure.iter("Pedal")):
        for hook in pedal.findall("endHookType"):
            remove(hook)
        add(pedal, "lineVisible", 0)
        add(pedal, "endText", "<sym>keyboardPedalUp</sym>")
        # Clear of a Ped. on the next note.
        add(pedal, "endTextOffset").attrib.update({"x": "-0.7", "y": "0"})


def _restore_kit(element: Element, part: Part) -> None:
    """The import places only the drums that are played, and leaves the others with no notehead."""
    top_line = staff_step("B", 4) + part.instrument.lines - 1
    drums = {str(drum.key): drum for drum in reversed(part.instrument.kit)}
    for entry in element.iterfind("Instrument/Drum"):
        if (drum := drums.get(entry.get("pitch", ""))) and not entry.findtext("head"):
            step, _, octave = parse_pitch(drum.position)
            values = {
                "head": names.NOTEHEADS.get(drum.head.replace(" ", "-"), "normal"),
                "line": top_line - staff_step(step, octave),
            }
            for child in entry:
                child.text = str(values.get(str(child.tag), child.text))


def _move_clef_before_barline(measure: Element, before: Element) -> None:
    """The import puts a change of clef after the barline, where MuseScore's exports do not see it."""
    voice, earlier = measure.findall("voice")[0], before.findall("voice")[0]
    timed = [child for child in earlier if child.tag in ("Chord", "Rest", "endTuplet", "location", "RepeatMeasure")]
    if len(voice) and voice[0].tag == "Clef" and timed and timed[-1].tag != "location":
        timed[-1].addnext(voice[0])


def _share_barline(measures: list[Element], bar: Bar) -> None:
    """The import gives a barline to a part's first staff only, and the others end the piece with a final one."""
    if (barline := last_barline(measures[0])) is None:
        return
    for measure in measures[1:]:
        if last_barline(measure) is None:
            insert_at(measure, bar.length, deepcopy(barline))


def _restore_tempo_words(bar: Bar, top: Element) -> None:
    """With no pace, the import takes a tempo for one staff's text. One that lower staves repeat stays so."""
    tempos = [direction for direction in bar.staves[0].directions if direction.mark.name == "tempo"]
    shared = {d.mark.value.strip() for d in tempos if not any(d in other.directions for other in bar.staves[1:])}
    for text in top.findall("voice/StaffText") if shared else ():
        if "".join(text.xpath("text//text()")).strip() in shared:
            make_system_tempo(text, 3)


def _place_marks(staff_bar: StaffBar, part: Part, measure: Element) -> None:
    """The import puts every dynamic, hairpin and line on its usual side, whatever the file says."""
    marks = [mark for _, mark in staff_bar.directions]
    dynamics = [mark for mark in marks if MARKS[mark.name].group == "dynamics"]
    hairpins = [mark for mark in marks if mark.name in ("<", ">")]
    words = [mark for mark in marks if mark.name in ("text", "tech", *DOUBT_LABELS)]
    lines = [mark for mark in marks if mark.name in ("dashes", "bracket")]
    below, above = (
        {"voice/Dynamic": dynamics, "voice/Spanner/HairPin": hairpins},
        {"voice/StaffText": words, "voice/Spanner/TextLine": lines},
    )
    for path, wanted in (below | above).items():
        if wanted and len(wanted) == len(elements := measure.findall(path)):
            for mark, element in zip(wanted, elements, strict=True):
                side = mark.side or usual_side(mark, part)
                if element.find("placement") is None and side != ("above" if path in above else "below"):
                    add(element, "placement", side)
    if part.instrument.family == "voice" and len(staff_bar.voices) == 1:
        for tuplet in measure.iterfind("voice/Tuplet"):
            add(tuplet, "direction", "up", at=0)


def _show_bar_repeat(measure: Element, bar: Bar) -> None:
    """The notes stay where a slur, a tie or a mark within the bar holds on to them."""
    first, *others = measure.findall("voice")
    timed = [child for child in first if child.tag in _TIMED_TAGS]
    later = (
        [child for child in first[first.index(timed[0]) :] if child.tag not in (*_TIMED_TAGS, "BarLine")]
        if timed
        else []
    )
    crosses_barline = any(spanner.find("*/location/measures") is not None for spanner in measure.iter("Spanner"))
    if not timed or later or crosses_barline or first.find("Spanner") is not None:
        return
    sign = add(first, "RepeatMeasure", at=first.index(timed[0]))
    add(sign, "durationType", "measure")
    add(sign, "duration", format_wholes(bar.length))
    for element in (*timed, *others):
        remove(element)


def _colour_doubts(root: Element) -> None:
    red, green, blue = (str(channel) for channel in bytes.fromhex(DOUBT_COLOUR[1:]))
    for text in root.iter("StaffText"):
        if "".join(text.itertext()).strip().startswith(tuple(DOUBT_LABELS.values())):
            add(text, "color", at=0).attrib.update({"r": red, "g": green, "b": blue, "a": "255"})
