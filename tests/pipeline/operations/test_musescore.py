import pytest
from support.midi import played_notes
from support.other_musicxml import Part, musicxml, write_musicxml
from support.programs import real_musescore, require_musescore_3, stand_in
from support.webmscore import open_in_musescore_4

from scorewright.core.errors import InputError, ProgramError
from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline.operations.audit import instrument_audit
from scorewright.pipeline.operations.musescore import musescore_convert, musescore_status


@pytest.fixture
def source(tmp_path):
    parts = Part("Violino", ("C5", ("pizz.", "D5"))), Part("Voice", ("C4", "D4"), program=69), Part("?", ("C3", "D3"))
    return write_musicxml(tmp_path / "a.xml", *parts)


def test_status_names_the_program():
    musescore = real_musescore()
    status = musescore_status()
    assert (status.status, status.available, status.command) == ("pass", True, list(musescore.command))


@pytest.mark.parametrize(
    ("body", "problem"),
    [("print('MuseScore2 2.3.2')", "install MuseScore 3 or 4"), ("sys.exit('libQt5Core not found')", "libQt5Core")],
)
def test_an_unusable_musescore_is_a_finding(tmp_path, body, problem):
    status = musescore_status(musescore=str(stand_in(tmp_path / "mscore", body)))
    assert (status.status, status.available) == ("needs_review", False)
    assert problem in status.text()


def test_conversion_fills_in_missing_sounds_and_keeps_chosen_ones(source, tmp_path):
    require_musescore_3()
    before = source.read_bytes()
    converted = musescore_convert(source, output_path=tmp_path / "a.mid")
    assert [[note.program for note in track] for track in played_notes(*converted.files)] == [
        [41, 46],
        [69, 69],
        [1, 1],
    ]
    assert (converted.status, source.read_bytes()) == ("pass", before)
    assert set(tmp_path.iterdir()) == {source, tmp_path / "a.mid", tmp_path / ".scorewright"}


def test_a_renamed_file_converts_by_its_content(source, tmp_path):
    real_musescore()
    (mscz,) = musescore_convert(source.rename(tmp_path / "a.mxl"), output_path=tmp_path / "b.mscz").files
    assert [part.sound for part in instrument_audit(mscz).parts[:2]] == ["strings.violin", "voice.vocals"]
    (xml,) = musescore_convert(mscz.rename(tmp_path / "b.xml"), output_path=tmp_path / "c.musicxml").files
    assert read_score_xml(xml).xpath("//pitch/octave/text()") == list("554433")


def test_musescores_guesses_are_warnings(source, tmp_path):
    real_musescore()
    source.write_text(musicxml(Part()).replace(">whole<", ">half<"))
    converted = musescore_convert(source, output_path=tmp_path / "a.mscz")
    assert converted.status == "needs_review"
    assert "duration" in converted.text()


def test_lost_notes_are_counted(source, tmp_path):
    saved = "<museScore version='3.01'><Score><Part/><Staff><Measure><Note/></Measure></Staff></Score></museScore>"
    forgetful = stand_in(tmp_path / "mscore", f"out.write_text({saved!r}) if out else print('MuseScore3 3.6.2')")
    converted = musescore_convert(source, output_path=tmp_path / "a.mscx", musescore=str(forgetful))
    assert converted.warnings[0] == "MuseScore kept 1 of 6 notes"


def test_musescore_3_cannot_open_a_file_of_4(source, tmp_path):
    require_musescore_3()
    with pytest.raises(ProgramError, match=r"format 4\.00"):
        musescore_convert(open_in_musescore_4(source).mscz, output_path=tmp_path / "a.pdf")


def test_a_failure_names_the_users_file(source, tmp_path):
    idle = stand_in(tmp_path / "mscore", "print('MuseScore3 3.6.2')")
    with pytest.raises(ProgramError, match=f"^{source}: MuseScore wrote nothing"):
        musescore_convert(source, output_path=tmp_path / "a.pdf", musescore=str(idle))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "%PDF", "pipeline prepare"),
        ("a.musicxml", musicxml(Part())[:-40], "not well-formed"),
        ("a.musicxml", '<!DOCTYPE s [<!ENTITY e SYSTEM "other.txt">]><score-partwise>&e;</score-partwise>', "external"),
        ("a.mscz", "PK damaged", "damaged"),
    ],
    ids=["pages", "cut short", "external entity", "damaged"],
)
def test_bad_input_never_reaches_musescore(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    (tmp_path / "other.txt").write_text("private words")
    with pytest.raises(InputError, match=cause):
        musescore_convert(tmp_path / name, output_path=tmp_path / "b.mscz", musescore=str(stand_in(tmp_path / "m")))
