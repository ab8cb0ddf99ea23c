"""A MuseScore file as MusicXML, mended where MuseScore 3's export is known to go wrong."""

from pathlib import Path

from scorewright.core.archive import is_archive, read_score_xml
from scorewright.core.files import write_atomically
from scorewright.editor.building.export_faults import mend_part
from scorewright.editor.mscore import MuseScore
from scorewright.editor.mscx.walk import Element, add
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
        if format_version(root) == 3:
            mend_part(staves, body)
    if root.findtext("Score/Style/hideEmptyStaves") == "1":
        add(exported.findall("part/measure/attributes")[0], "staff-details").set("print-object", "no")
    return exported
