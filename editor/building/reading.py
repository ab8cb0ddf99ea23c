"""A MuseScore file as MusicXML, mended where MuseScore 3's export is known to go wrong."""

from collections.abc import Iterator
from math import prod
from pathlib import Path

from scorewright.core.archive import is_archive, read_score_xml
from scorewright.core.files import write_atomically
from scorewright.core.score.model import MAX_VOICES
from scorewright.editor.building.mscx import Element, add, is_grace, remove
from scorewright.editor.mscore import MuseScore
from scorewright.editor.mscz import format_version, parts_with_staves

# Elements that MuseScore's MusicXML export passes over, at least in some versions.
_NOT_EXPORTED = {
    "Image": "pictures",
    "Symbol": "free symbols",
    "Ambitus": "range indicators",
    "TBox": "text frames",
    "Bend": "bends",
    "TremoloBar": "tremolo bars",
    "InstrumentChange": "changes of instrument",
    "StaffTypeChange": "changes of staff type",
    "LayoutBreak[subtype='section']": 'section breaks; add "movement" to the bar after each',
    "Articulation[subtype='articLaissezVibrerAbove']": "let-ring signs",
}


def not_exported(root: Element) -> list[str]:
    lost = [what for pattern, what in _NOT_EXPORTED.items() if root.find(f"Score/Staff//{pattern}") is not None]
    return lost + ["the separate parts' own layout"] * (root.find("Score/Score") is not None)


def export_musicxml(path: Path, root: Element, scratch: Path, musescore: MuseScore) -> Element:
    """`root` is the file's `<museScore>`. The result is for our reader, which does not mind the order of elements."""
    # MuseScore goes by the suffix, which a renamed file may have lost.
    suffix = ".mscz" if is_archive(path) else ".mscx"
    if path.suffix.lower() != suffix:
        write_atomically(scratch / f"renamed{suffix}", path.read_bytes())
        path = scratch / f"renamed{suffix}"
    exported = read_score_xml(musescore.convert(path, scratch / "exported.musicxml", strict=False)[0])
    entries, bodies = exported.findall("part-list/score-part"), exported.findall("part")
    for (part, staves), entry, body in zip(parts_with_staves(root), entries, bodies, strict=False):
        player, sound = entry.find("score-instrument"), part.findtext("Instrument/instrumentId")
        if sound and player is not None and player.find("instrument-sound") is None:
            add(player, "instrument-sound", sound)
        for index, staff in enumerate(staves if format_version(root) == 3 else ()):
            _mend_staff(staff, index, body.findall("measure"))
    if root.findtext("Score/Style/hideEmptyStaves") == "1":
        add(exported.findall("part/measure/attributes")[0], "staff-details").set("print-object", "no")
    return exported


def _mend_staff(staff: Element, index: int, exported: list[Element]) -> None:
    measures = [measure for measure in staff.iterfind("Measure") if measure.find("multiMeasureRest") is None]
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
