"""A piece with signs that MuseScore 4 keeps otherwise than 3. `saved_by_4` holds it, and others, as 4.6.5 saved them.

To save them again, name a MuseScore 4 for the tests and run `python -m support.serenade` in `tests`.
`concert-pitch.mscz` was saved from its window, with Concert pitch on.
"""

import shutil
import tempfile
from pathlib import Path

from support.plans import compiled, plan
from support.programs import real_musescore_4
from support.saved_scores import made_by_musescore
from support.webmscore import open_in_musescore_4

from scorewright.editor.edits.gate import claim
from scorewright.editor.outputs.building.build import build_mscz

SAVED_BY_4 = Path(__file__).with_name("saved_by_4")

PARTS = [
    {"id": "violin", "name": "Violin"},
    {"id": "clarinet_in_bb", "name": "Clarinet in Bb", "small": True},
    {"id": "trumpet_in_c", "name": "Trumpet in C"},
    {"id": "soprano", "name": "Soprano"},
    {"id": "guitar", "name": "Guitar", "clefs": ["treble8vb", "tab"]},
]
STAVES = ("violin", "clarinet_in_bb", "trumpet_in_c", "soprano", "guitar.1", "guitar.2")
_MUSIC = [
    ("C5/2!pizz C5!arco", "D5/1!trill", "G4/1!tech'con sord.'", "C5/2!p D5!f_", "E4/1!chord:C", "1f0/1"),
    ("D5/1", "E5/2!mordent E5!turn", "G4/1!tech'senza sord.'", "R", "F4/1!chord:Dm/F", "1f1/1"),
    ("E5/1!mf^", "D5/1!trem:3", "R", "R", "R", "R"),
    ("F5/1!lv", "D5/1", "R", "R", "R", "R"),
    ("G5/1!ped:alone", "D5/1", "R", "R", "G4/1", "1f3/1"),
    ("A5/1", "E5/1", "R", "R", "R", "R"),
]
_FORM = [
    {},
    {"sign": "segno", "jump": "To Coda"},
    {"jump": "D.S. al Coda"},
    {"sign": "coda", "barline": "final"},
    {},
    {"repeat": "end"},
]
# What a passage can say. The plan adds a second movement, in which the clarinet is in A.
BARS = [dict(zip(STAVES, music, strict=True)) | form for music, form in zip(_MUSIC, _FORM, strict=True)]
SERENADE = plan(
    *BARS[:4],
    BARS[4] | {"movement": "II. Lento", "clarinet_in_bb": "!instrument'clarinet in A' D5/1"},
    BARS[5],
    parts=PARTS,
    title="Serenade",
)

# What MuseScore 4 keeps outside the score, or drops when it opens a file of format 3.
PRELUDE = plan(
    {"key": "F#,Bb,", "vn": "r/2!at:F5 C5!tech_'pizz.'", "p.1": "[G3!staff:2 E4]/2!stem:up r", "p.2": "F3/1"},
    parts=[{"id": "vn", "name": "Violin"}, {"id": "p", "name": "Piano"}],
    page={"width": 230, "height": 310, "left": 11, "right": 13, "top": 17, "bottom": 19, "staff_space": 1.5},
    hide_empty_staves=True,
)


def saved_by_4(name, folder):
    return Path(shutil.copyfile(SAVED_BY_4 / name, folder / name))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "serenade.mscz")
        build_mscz(compiled(SERENADE).score, claim(built), None)
        real_musescore_4().convert(built, SAVED_BY_4 / "serenade.mscz")
        build_mscz(compiled(PRELUDE).score, claim(built), None)
        real_musescore_4().convert(built, SAVED_BY_4 / "prelude.mscz")
        with_parts = open_in_musescore_4(made_by_musescore(Path(scratch)), make_parts=True).mscz
        real_musescore_4().convert(with_parts, SAVED_BY_4 / "trio-with-parts.mscz")
