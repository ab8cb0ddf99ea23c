import json

import pytest
from PIL import Image
from support.plans import PIANO, musicxml, notes, plan, saved
from support.programs import real_musescore, uninstall_musescore

from scorewright.core.errors import MissingProgramError, PlanError, UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline.operations.build import build, finalize
from scorewright.pipeline.operations.create_score import create_score
from scorewright.pipeline.operations.import_score import import_score
from scorewright.pipeline.operations.preview import preview

SONG = plan(
    {"key": -1, "p.1": "B4/2 3:2{C5/4 3:2{D5/8 E5 F5} G5/4}", "p.2": "F3/1"},
    {"p.1": "%", "p.2": "C3/1"},
    parts=PIANO,
    title="Song / No. 1",
)


@pytest.mark.parametrize("suffix", [".musicxml", ".mxl", ".mscz"])
def test_a_built_score_imports_with_the_same_notes(tmp_path, suffix):
    real_musescore()
    result = build(saved(tmp_path, SONG), output_path=tmp_path / f"söng 1{suffix}")
    again = import_score(result.output_path, output_path=tmp_path / "again.json")
    assert (result.status, result.notes, again.not_carried) == ("pass", 14, [])
    assert notes(musicxml(json.loads(again.plan_path.read_text()))) == notes(musicxml(SONG))
    assert {path.name for path in tmp_path.iterdir()} == {".scorewright", "plan.json", "again.json", f"söng 1{suffix}"}


def test_importing_over_a_plan_keeps_it(tmp_path):
    path = saved(tmp_path, SONG)
    before = path.read_bytes()
    result = import_score(build(path, output_path=tmp_path / "s.mxl").output_path, output_path=tmp_path, force=True)
    assert result.replaced.read_bytes() == before != path.read_bytes()


@pytest.mark.parametrize(
    ("bars", "cause"), [(["C4/1", "C4/2"], "has 1 error"), (["C4/1", {}, "R"], "bar 2 not written")]
)
def test_a_faulty_plan_is_built_only_on_request_and_then_marked(tmp_path, bars, cause):
    path, target = saved(tmp_path, plan(*bars)), tmp_path / "s.musicxml"
    with pytest.raises(PlanError, match=cause):
        build(path, output_path=target)
    assert not target.exists()
    assert build(path, output_path=target, allow_issues=True).status == "needs_review"
    assert read_score_xml(target).findtext("part/measure[2]//words") == "Doubt: not transcribed"


def test_an_unknown_instrument_is_never_built(tmp_path):
    with pytest.raises(PlanError) as raised:
        build(saved(tmp_path, plan("R", parts=[{"id": "s", "name": "Violn"}])), allow_issues=True)
    assert "violin" in raised.value.details[0]


def test_without_musescore_there_is_an_mscz_that_is_said_not_to_have_been_opened(tmp_path, monkeypatch):
    musescore = real_musescore()
    uninstall_musescore(monkeypatch)
    path = saved(tmp_path, SONG)
    for result in (build(path, output_path=tmp_path / "s.mscz"), finalize(path, output_dir=tmp_path / "out")):
        assert (result.status, result.dropped) == ("pass", [])
        assert "was not opened in MuseScore" in result.text()
    (opened,) = musescore.convert(tmp_path / "s.mscz", tmp_path / "s.musicxml")
    first_bars = [
        [note[3] for note in notes(root) if note[1] == 1] for root in (read_score_xml(opened), musicxml(SONG))
    ]
    assert sorted(first_bars[0]) == sorted(first_bars[1])


def test_a_musescore_that_is_named_must_be_there(tmp_path):
    with pytest.raises(MissingProgramError, match="absent"):
        build(saved(tmp_path, SONG), output_path=tmp_path / "s.mscz", musescore=str(tmp_path / "absent"))
    assert not (tmp_path / "s.mscz").exists()


def test_finalize_names_the_file_after_the_title_and_lists_doubts(tmp_path):
    real_musescore()
    result = finalize(
        saved(tmp_path, plan({"s": "C4/1", "doubt": "C or D?"}, title="../A: b")), output_dir=tmp_path / "out"
    )
    assert result.output_path == tmp_path / "out" / "A-b.mscz"
    assert [(each.kind, each.message) for each in result.findings] == [("doubt", "bar 1, s: C or D?")]
    assert read_score_xml(result.output_path).find(".//StaffText/color") is not None


def test_preview_shows_the_engraved_page(tmp_path):
    real_musescore()
    score = build(saved(tmp_path, SONG)).output_path
    with Image.open(preview(score).pictures[0].path) as picture:
        assert (picture.width * picture.height <= 1_100_000, picture.convert("L").getextrema()) == (True, (0, 255))
    with Image.open(preview(score, region="0,0,100,25").pictures[0].path) as top:
        assert (top.width > 1.5 * picture.width, top.convert("L").getextrema()) == (True, (0, 255))
    with Image.open(preview(score, region="0,60,100,90").pictures[0].path) as blank:
        assert blank.convert("L").getextrema() == (255, 255)
    with pytest.raises(UsageError, match="its pages are 1-1"):
        preview(score, page=2)


def test_create_score(tmp_path):
    real_musescore()
    parts = [{"name": "Cl.", "instrument_id": "clarinet in bb"}, {"name": "Pf.", "instrument_id": "keyboard.piano"}]
    parts += [
        {"name": "X", "instrument_id": "x", "instrument_sound": "synth.theremin", "midi_program": 81, "clef": "alto"}
    ]
    specification = {
        "title": "Trio",
        "measures": 5,
        "time": {"beats": 6, "beat_type": 8},
        "key_fifths": -3,
        "parts": parts,
    }
    result = create_score(specification, output_path=tmp_path / "trio.mscz")
    root = read_score_xml(result.mscz_path)
    target_id = root.findtext("Score/metaTag[@name='scorebridgeTargetId']")
    assert result.target == {
        "targetId": target_id,
        "scoreName": "trio",
        "title": "Trio",
        "numMeasures": 5,
        "numStaves": 4,
    }
    assert [key.text for key in root.iterfind(".//KeySig/accidental")] == ["-1", "-3", "-3", "-3"]
    assert [sound.text for sound in root.iter("instrumentId")] == [
        "wind.reed.clarinet.bflat",
        "keyboard.piano",
        "synth.theremin",
    ]
    result.mscz_path.write_text("a week of edits")
    with pytest.raises(UsageError, match="has been changed"):
        create_score(specification, output_path=result.mscz_path)


@pytest.mark.parametrize("specification", [{}, {"parts": [{"name": "X", "instrument_id": "x"}]}, {"measures": 0}])
def test_a_bad_specification_is_refused(tmp_path, specification):
    with pytest.raises(PlanError, match="specification"):
        create_score(specification, output_path=tmp_path / "x.mscz")
