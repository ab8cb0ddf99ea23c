"""A MuseScore file as MusicXML, with what that trip is known to leave behind."""

from pathlib import Path

from scorewright.core.archive import is_archive, read_score_xml
from scorewright.core.files import write_atomically
from scorewright.editor.building.mscx import Element, add
from scorewright.editor.mscore import MuseScore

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


def export_for_import(path: Path, root: Element, scratch: Path, musescore: MuseScore) -> tuple[Element, list[str]]:
    """`root` is the file's `<museScore>`."""
    # MuseScore goes by the suffix, which a renamed file may have lost.
    suffix = ".mscz" if is_archive(path) else ".mscx"
    if path.suffix.lower() != suffix:
        write_atomically(scratch / f"score{suffix}", path.read_bytes())
        path = scratch / f"score{suffix}"
    exported = read_score_xml(musescore.convert(path, scratch / "score.musicxml", strict=False)[0])
    for part, entry in zip(root.findall("Score/Part"), exported.findall("part-list/score-part"), strict=False):
        player, sound = entry.find("score-instrument"), part.findtext("Instrument/instrumentId")
        if sound and player is not None and player.find("instrument-sound") is None:
            add(player, "instrument-sound", sound)
    if (
        root.findtext("Score/Style/hideEmptyStaves") == "1"
        and (first := exported.find("part/measure/attributes")) is not None
    ):
        add(first, "staff-details").set("print-object", "no")
    lost = [what for pattern, what in _NOT_EXPORTED.items() if root.find(f"Score/Staff//{pattern}") is not None]
    return exported, lost + ["the separate parts' own layout"] * (root.find("Score/Score") is not None)
