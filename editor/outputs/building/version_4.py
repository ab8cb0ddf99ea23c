"""Finishing the file that MuseScore 4 saved, which is handed over since that version would ask about an older one."""

from copy import copy
from pathlib import Path

from scorewright.core.score.model import Score
from scorewright.editor.mscx.elements.finish import apply_techniques
from scorewright.editor.mscx.elements.walk import Element, after_identity
from scorewright.editor.mscx.file import ScoreFile, load_file
from scorewright.editor.outputs.building.style import put_style, style_of

# Elements, and the setting of theirs that MuseScore 4 does not carry over from format 3.
_NOT_CARRIED = {"Score/Staff/Measure/voice/Chord/Stem[autoplace='0']": "userLen", ".//Spanner/Glissando": "subtype"}


def finish_version_4(saved: Path, written: Element, score: Score) -> ScoreFile:
    """`written` is what MuseScore was given."""
    file = load_file(saved)
    for path, tag in _NOT_CARRIED.items():
        ours, theirs = written.findall(path), file.root.findall(path)
        for element, saved_element in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
            if (setting := element.find(tag)) is not None and saved_element.find(tag) is None:
                saved_element.insert(after_identity(saved_element), copy(setting))
    # It saves pizz. and mutes without the switches of channel that its own MIDI export needs.
    apply_techniques(file.root, [part.instrument for part in score.parts])
    # It has spelt out all of MuseScore 3's style. With only our settings left, it uses its own fonts and spacing.
    with file.changing_style() as style:
        style.clear()
        put_style(style, style_of(score))
    return file
