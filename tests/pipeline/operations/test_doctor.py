import sys
from unittest.mock import Mock

import pytest
from support.audiveris import stand_in_for
from support.programs import real_musescore, stand_in

from scorewright.omr.audiveris.locate import NotInstalledError
from scorewright.pipeline.operations import doctor as module
from scorewright.pipeline.operations.doctor import doctor


def problems(diagnosis):
    return {check.name: f"{check.detail} {check.remedy}" for check in diagnosis.checks if check.state == "problem"}


def test_a_missing_audiveris_is_no_failure(monkeypatch):
    real_musescore()
    monkeypatch.setattr(module, "find_audiveris", Mock(side_effect=NotInstalledError("")))
    diagnosis = doctor()
    assert (diagnosis.status, problems(diagnosis)) == ("pass", {})
    assert "absent   Audiveris" in diagnosis.text()


def test_audiveris_is_asked_for_its_version_and_its_languages_are_sought(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    check = doctor(musescore=str(tmp_path), audiveris=stand_in_for(tmp_path, [])[0]).checks[-1]
    assert (check.state, check.detail[:6], str(tmp_path) in check.remedy) == ("ok", "5.11.0", True)
    assert "no program" in problems(doctor(musescore=str(tmp_path), audiveris="absent"))["Audiveris"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(None, "no program"), ("print('MuseScore4 4.5.2')", "on a one-note trial MuseScore wrote nothing")],
)
def test_a_musescore_that_cannot_write_is_a_problem(tmp_path, body, cause):
    program = stand_in(tmp_path / "mscore", body) if body else tmp_path / "absent"
    diagnosis = doctor(musescore=str(program))
    assert diagnosis.status == "needs_review"
    assert cause in problems(diagnosis)["MuseScore"]


def test_a_library_that_does_not_load_has_a_remedy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "verovio", None)
    assert "pip install --force-reinstall verovio" in problems(doctor(musescore=str(tmp_path)))["verovio"]
