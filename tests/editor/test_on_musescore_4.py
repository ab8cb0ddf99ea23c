"""Reading and writing a file that 4.6.5 saved, which is the model for what we write. If named, MuseScore 4 plays it."""

import json

import pytest
from support.midi import played_notes
from support.plans import compiled
from support.programs import named_musescore_4, real_musescore_4
from support.serenade import BARS, PRELUDE, STAVES, saved_by_4
from support.webmscore import open_in_musescore_4

from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.outputs.building.adapt import adapt_for_musescore
from scorewright.editor.outputs.building.version_4 import finish_version_4
from scorewright.editor.outputs.building.writing import write_mscx
from scorewright.pipeline.api import import_score
from scorewright.pipeline.operations.edit import edit
from scorewright.pipeline.operations.passages import read_passage, write_passage

# Elements that tell how the music is played, and their settings that do.
PLAYED_BY = {
    "Marker": "label | markerType",
    "Jump": "jumpTo | playUntil | continueAt",
    "PlayTechAnnotation": "playTechType[.!='natural']",
    "Ornament": "subtype",
    "Articulation": "subtype",
    "LaissezVib": "subtype",
    "TremoloSingleChord": "subtype",
    "Harmony": "harmonyInfo/*[text()]",
    "InstrumentChange": "Instrument/instrumentId | Instrument/transposeChromatic",
    "LayoutBreak": "subtype",
    "endRepeat": ".",
    "Note": "pitch | tpc | tpc2 | play | fret | string",
}


def settings(path):
    root = read_score_xml(path)
    return sorted(
        (staff, bar, element.tag, sorted((each.tag, each.text or "") for each in element.xpath(PLAYED_BY[element.tag])))
        for staff, body in enumerate(root.findall("Score/Staff"), 1)
        for bar, measure in enumerate(body.findall("Measure"), 1)
        for element in measure.iter(*PLAYED_BY)
        if element.getparent().tag != "Instrument"
    )


@pytest.fixture
def saved(tmp_path):
    return saved_by_4("serenade.mscz", tmp_path)


@pytest.fixture
def rewritten(tmp_path):
    (folder := tmp_path / "rewritten").mkdir()
    path = saved_by_4("serenade.mscz", folder)
    empty = dict.fromkeys(STAVES, "R") | dict.fromkeys(("sign", "jump", "repeat"))
    write_passage(path, {"bars": [empty] * len(BARS)}, at=1)
    assert {tag for _, _, tag, _ in settings(path)} == {"InstrumentChange", "LayoutBreak"}
    assert write_passage(path, {"bars": BARS}, at=1).status == "pass"
    return path


def test_all_of_it_is_read(saved):
    passage = read_passage(saved).passage
    assert "not_read" not in passage
    assert [bar["violin"] for bar in passage["bars"][2:4]] == ["E5/1!mf^", "F5/1!lv"]
    assert passage["bars"][4]["violin"].startswith("G5/1!ped:alone")
    assert passage["bars"][0]["soprano"] == "C5/2!p D5!f_"
    score = read_mscz(saved)
    assert [(*bar.signs, *bar.jumps) for bar in score.bars[1:4]] == [("segno", "To Coda"), ("D.S. al Coda",), ("coda",)]
    assert [bar.movement for bar in score.bars[3:5]] == [None, "II. Lento"]
    assert [part.small for part in score.parts] == [False, True, False, False, False]


def test_what_is_written_has_the_form_that_musescore_gave_it(saved, rewritten):
    assert settings(rewritten) == settings(saved)


def test_dynamics_are_written_on_their_side(rewritten):
    dynamics = read_score_xml(rewritten).iter("Dynamic")
    assert {each.findtext("subtype"): each.findtext("direction") for each in dynamics} == {
        "mf": "up",
        "p": None,
        "f": "down",
    }


def test_musescore_keeps_and_plays_what_is_written(saved, rewritten):
    again, midi = real_musescore_4().convert(rewritten, *[saved.with_name(f"again.{s}") for s in ("mscz", "mid")])
    assert settings(again) == settings(saved)
    assert read_passage(again).passage == read_passage(saved).passage
    assert read_mscz(again).parts[1].small
    violin, clarinet, trumpet, _, guitar = played_notes(midi)
    # Bars 1 2 3, back to the segno, on to the coda; then the second movement twice.
    assert [note.pitch for note in violin] == [72, 72, 74, 76, 74, 77, 79, 81, 79, 81]
    assert [note.program for note in violin[:3]] == [46, 41, 41]
    assert [note.program for note in trumpet] == [60, 57, 57]
    assert [note.pitch for note in clarinet[-5:]] == [72, 71, 73, 71, 73]
    chord_symbols = {note.channel for note in guitar} - {guitar[-1].channel}
    assert [note.pitch for note in guitar if note.channel not in chord_symbols] == [64, 65, 65, 67, 67]


def test_the_form_outlasts_edits_of_the_structure(saved):
    edit(saved, ["insert_bars", "before=2", "transpose", "interval=M2", "add_part", "instrument=flute", "position=1"])
    again, midi = real_musescore_4().convert(saved, *[saved.with_name(f"again.{s}") for s in ("mscz", "mid")])
    assert settings(again) == settings(saved)
    assert [note.pitch for note in played_notes(midi)[0]] == [74, 74, 76, 78, 76, 79, 81, 83, 81, 83]


def test_a_score_shown_at_concert_pitch_is_read_and_written_as_the_player_has_it(tmp_path):
    path = saved_by_4("concert-pitch.mscz", tmp_path)
    passage = read_passage(path).passage
    assert passage["in_force"]["key"] == {"flute": 0, "clarinet_in_bb": 2}
    assert [bar["clarinet_in_bb"] for bar in passage["bars"]] == ["F4/2!chord:D C5", "!key:0 C5/1!chord:C/E"]
    write_passage(path, {"bars": [{"bar": 2, "clarinet_in_bb": "!key:1 F5/1!chord:G"}]})
    root = read_score_xml(open_in_musescore_4(path).mscz if named_musescore_4() else path)
    bar = root.findall("Score/Staff")[1].findall("Measure")[1]
    # F major, an F chord and an E, as they sound.
    assert [bar.findtext(f".//{tag}") for tag in ("concertKey", "root", "pitch")] == ["-1", "13", "76"]
    assert bar.findtext(".//actualKey", "-1") == "-1"


def test_the_page_an_unusual_key_and_a_split_chord_are_imported(tmp_path):
    imported = import_score(saved_by_4("prelude.mscz", tmp_path))
    document = json.loads(imported.plan_path.read_text())
    assert (document["page"], document["hide_empty_staves"], imported.not_carried) == (PRELUDE["page"], True, [])
    bar, meant = document["bars"][0], PRELUDE["bars"][0]
    assert [bar["key"], bar["piano.1"], bar["piano.2"]] == [meant["key"], meant["p.1"], meant["p.2"]]


def test_a_build_restores_what_musescore_dropped(tmp_path):
    saved, score = saved_by_4("prelude.mscz", tmp_path), compiled(PRELUDE).score
    paths = ("Rest/offset[@y!=0]/@y", "PlayTechAnnotation/placement/text()", "Stem/userLen/text()")
    assert [read_score_xml(saved).xpath(f"//{path}") for path in paths] == [[], [], []]
    written = write_mscx(score, adapt_for_musescore(score).halves, {})
    finished = finish_version_4(saved, written, score).root
    assert [finished.xpath(f"//{path}") for path in paths] == [["-2"], ["below"], ["5"]]
