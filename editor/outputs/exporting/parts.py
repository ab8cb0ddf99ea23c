"""One player's part, cut out of the full score with the tempos, rehearsal marks and repeats that stood above it."""

from pathlib import Path

from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.finish import set_meta_tag
from scorewright.editor.mscx.elements.pitches import chord_letters, move_letter
from scorewright.editor.mscx.elements.spelling import fifths_to_concert
from scorewright.editor.mscx.elements.staves import Staff, put, staves_of, transposition_of
from scorewright.editor.mscx.elements.system import rearranging
from scorewright.editor.mscx.elements.timeline import is_custom, key_for_player, open_with, shown_key, write_key
from scorewright.editor.mscx.elements.walk import add, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.outputs.convert import OpenedScore
from scorewright.editor.outputs.copies import changed_copy
from scorewright.editor.outputs.exporting.linked_parts import write_linked_part

# A full score's staves are often too small to play from.
_STYLE = {"createMultiMeasureRests": 1, "concertPitch": 0, "hideEmptyStaves": 0, "Spatium": 1.75}
_FULL_SCORE_LAYOUT = (
    "Score/Staff/Measure/LayoutBreak[subtype != 'section'] | Score/SystemLocks"
    " | Score/Staff/Measure/*[self::stretch or starts-with(name(), 'vspacer')]"
    " | Score/Part/show | Score/Part/Staff/isStaffVisible | Score/Part/Staff/small | Score/Part/Staff/StaffType/small"
)
_FRAME_HEIGHT_SP = 6


def write_part(opened: OpenedScore, score: Score, index: int) -> Path:
    """A temporary MSCZ with the part of `score` that has this index: the file's own, if it has one."""
    copy = opened.scratch / f"part-{index}.mscz"
    if write_linked_part(opened.mscz, index, copy):
        return copy
    with changed_copy(opened.mscz, copy, _STYLE) as file:
        staves, kept = staves_of(file), file.parts[index]
        with rearranging(staves):
            for staff in staves:
                if staff.part is not kept:
                    remove(staff.part)
                    remove(staff.body)
        for element in file.root.xpath(_FULL_SCORE_LAYOUT):
            remove(element)
        staves = staves_of(file)
        for staff in staves:
            if staff.at_concert_pitch and staff.is_pitched:
                _write_for_the_player(staff)
        part = score.parts[index]
        _print_name(file, staves[0], " ".join(part.name.split()) or part.instrument.name)
    return copy


def _write_for_the_player(staff: Staff) -> None:
    """Notes and clefs are saved both ways; key signatures and chord symbols only as they are shown."""

    def fifths_up(bar: int, onset: int) -> int:
        return -fifths_to_concert(transposition_of(staff.instrument_at(bar, onset)))

    if fifths_up(1, 0) and (1, 0) not in [sign[:2] for sign in staff.signs("KeySig")]:
        open_with(staff.measures[0], staff.body.makeelement("KeySig"))
    for bar, onset, signature in staff.signs("KeySig"):
        if (above := fifths_up(bar, onset)) and not is_custom(signature):
            concert = int(signature.findtext("concertKey") or shown_key(signature))
            write_key(signature, staff, key_for_player(concert, above), concert)
    for bar, onset, holder in [*staff.signs("Harmony"), *staff.signs("FretDiagram")]:
        for letter in chord_letters(holder):
            move_letter(letter, fifths_up(bar, onset))
    for note in staff.body.xpath(".//Note[tpc2 != tpc]"):
        for sign in note.xpath(
            "Accidental[contains('Sharp Flat Natural DoubleSharp DoubleFlat', substring(subtype, 11))]"
        ):
            remove(sign)


def _print_name(file: ScoreFile, top: Staff, name: str) -> None:
    """MuseScore prints no name beside the only part of a score."""
    set_meta_tag(file.root, "partName", name)
    frames = top.opening_frames
    if not frames:
        frames = [add(top.body, "VBox", at=0)]
        put(frames[0], "height", _FRAME_HEIGHT_SP)
    text = add(frames[0], "Text")
    add(text, "style", "instrument_excerpt" if top.version[0] >= 4 else "Instrument Name (Part)")
    add(text, "text", name)
