"""MuseScore 4's causes: from logs that 4.6.5 kept, which a stand-in writes again, and from the real one if named."""

import re
from pathlib import Path

import pytest
from support.other_musicxml import Part, musicxml, write_musicxml
from support.other_programs import editing_mscz
from support.programs import real_musescore_4, stand_in

from scorewright.core.errors import ProgramError
from scorewright.editor.musescore.log import parse_log
from scorewright.editor.musescore.program import TIMEOUT_VARIABLE, MuseScore

SAVED = Path(__file__).parents[2] / "support" / "saved_by_4"
INCOMPLETE = r"MuseScore could not open it \(Incomplete measure: Full score, measure \d, staff 1\. Found: .*\); see"
GUESSED = r"Error at byte offset \d+: calculated duration \(1/2\) not equal .* using calculated duration$"


@pytest.fixture
def source(tmp_path):
    return write_musicxml(tmp_path / "Für Elise.musicxml", Part())


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("scorewright.editor.musescore.log.user_data_path", lambda: tmp_path / "data")
    (folder := tmp_path / "data/MuseScore/MuseScore4/logs").mkdir(parents=True)
    return folder


def replaying(name, logs, ending):
    body = f"""
        if not out:
            sys.exit(print("MuseScore4 4.6.5"))
        lines = open({str(SAVED / name)!r}).readlines()
        text = "".join(line for line in lines if "-d" in sys.argv or "| DEBUG |" not in line)
        text = text.replace("SCRATCH", str(out.parents[1])).replace("SOURCE", sys.argv[-1])
        pathlib.Path({str(logs)!r}, "MuseScore_1.log").write_text(text)
        {ending}
    """
    return MuseScore((str(stand_in(logs.parent / "mscore", body)),))


def test_a_refusal_gives_its_cause_and_no_other_error_of_the_log(source, logs):
    with pytest.raises(ProgramError, match=INCOMPLETE) as failure:
        replaying("incomplete-bar.log", logs, "sys.exit(1303)").convert(source, source.with_suffix(".pdf"))
    assert len(failure.value.details) == 1


def test_another_runs_log_is_not_taken(source, logs):
    (logs / "MuseScore_0.log").write_text((SAVED / "incomplete-bar.log").read_text().replace("SOURCE", str(source)))
    with pytest.raises(ProgramError, match="MuseScore exited with code 7; "):
        replaying("guessed-length.log", logs, "sys.exit(7)").convert(source, source.with_suffix(".pdf"))


def test_two_runs_that_share_a_log_are_told_apart():
    good, bad = ((SAVED / name).read_text() for name in ("guessed-length.log", "incomplete-bar.log"))
    shared = good.replace("SCRATCH", "scratch-1").replace("SOURCE", "good.mscz") + bad
    assert parse_log(shared, "scratch-1", "good.mscz").causes == ()
    assert parse_log(shared, "SCRATCH", "SOURCE").causes[0].startswith("Incomplete measure")


def test_a_question_that_nobody_can_answer_is_named(source, logs, monkeypatch):
    monkeypatch.setenv(TIMEOUT_VARIABLE, "2")
    with pytest.raises(ProgramError, match=r"stopped to ask a question \(\d+ error\(s\) found"):
        replaying("question.log", logs, "time.sleep(60)").convert(source, source.with_suffix(".pdf"))


@pytest.mark.parametrize("is_real", [False, True], ids=["replayed", "real"])
def test_what_it_guesses_in_musicxml_is_returned(source, logs, is_real):
    source.write_text(musicxml(Part()).replace(">whole<", ">half<"))
    copying = "out.write_bytes(open(sys.argv[-1], 'rb').read())"
    musescore = real_musescore_4() if is_real else replaying("guessed-length.log", logs, copying)
    (complaint,) = musescore.convert_noting(source, [source.with_name("again.musicxml")])[1]
    assert re.match(GUESSED, complaint)


@pytest.mark.parametrize("suffixes", [[".pdf"], [".pdf", ".mid"]])
def test_the_real_one_names_an_incomplete_bar(source, suffixes):
    (score,) = real_musescore_4().convert(source, source.with_suffix(".mscz"))
    with editing_mscz(score) as root:
        root.find(".//Chord/durationType").text = "breve"
    with pytest.raises(ProgramError, match=INCOMPLETE):
        real_musescore_4().convert(score, *[score.with_suffix(suffix) for suffix in suffixes])
