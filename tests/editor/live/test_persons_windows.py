"""The installed plugin in a person's own MuseScore, which has windows on a virtual screen and gets real keys."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
from support.actions import bars
from support.editors import person_enters
from support.programs import real_musescore, unavailable

from scorewright.core.errors import MissingProgramError, UsageError
from scorewright.editor.actions import trial
from scorewright.editor.live import finding, headless, opening
from scorewright.editor.live.bindings import binding_of
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import session_for
from scorewright.editor.live.window import capabilities_of
from scorewright.pipeline.operations import live
from scorewright.pipeline.operations.doctor import doctor
from scorewright.pipeline.operations.passages import read_passage, write_passage

PASSAGE = {"bars": [{"bar": 3, "flute": "A4/1"}]}
PATIENCE_S = 60


@pytest.fixture(scope="module")
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("Xvfb or xdotool is missing")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def score(pristine, version, screen, tmp_path, tmp_path_factory, monkeypatch):
    # Short, since MuseScore keeps a socket in it.
    home = tmp_path_factory.mktemp("home")
    for name, value in headless.private_settings(home, version).items():
        monkeypatch.setenv(name, "xcb" if value == "offscreen" else value)
    for name, value in {"DISPLAY": screen, "XDG_STATE_HOME": str(home), "QT_QUICK_BACKEND": "software"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(finding, "USUAL_URL", os.environ["SCOREWRIGHT_MUSESCORE_WS"])
    monkeypatch.delenv("SCOREWRIGHT_MUSESCORE_WS")
    (path := tmp_path / "duet.mscz").write_bytes(pristine)
    with pytest.raises(MissingProgramError, match="install-plugin"):
        live.open_score(path)
    live.install_plugin(folder=home / "Plugins")
    others = set(headless._started)
    yield path
    for process_id in set(headless._started) - others:
        process = headless._started.pop(process_id)
        process.kill()
        process.wait()


def xdotool(*words):
    subprocess.run(["xdotool", *words], check=True, timeout=PATIENCE_S)


def is_typing(path):
    return capabilities_of(binding_of(path).window)["isTyping"]


def test_binding_checks_the_file_and_closing_keeps_a_persons_edit(score, version, tmp_path):
    assert live.open_score(score).status == live.editor_connect().status == "connected"
    process = binding_of(score).window.process
    assert live.bind_score(score, target={"numStaves": 9}).mismatches == {"numStaves": {"expected": 9, "actual": 2}}
    binding_of(score).forget()
    assert live.bind_score(score, url=live.editor_status().url, target={"target": {"numStaves": 2}}).status == "bound"
    (namesake := tmp_path / "elsewhere" / score.name).parent.mkdir()
    namesake.write_bytes(before := score.read_bytes())
    with pytest.raises(EditorError, match=r"not to this file|another file of this name"):
        live.bind_score(namesake)
    assert (namesake.read_bytes(), binding_of(namesake)) == (before, None)

    person_enters(score, 79, measure=5)
    assert live.close_score(score).saved
    # It was bound as a person's own window, which stays.
    assert (bars(score, 5)[:2], live.editor_status().open_score, process.is_running) == ("G5", None, True)


def test_a_text_that_is_being_typed_goes_on_through_a_read_and_a_refused_write(score):
    live.open_score(score)
    live.editor_command("showMeasure", {"measure": 1})
    xdotool("mousemove", "640", "450", "key", "Left", "ctrl+t")
    assert opening.within(PATIENCE_S, lambda: is_typing(score))
    xdotool("type", "dol")
    read_passage(score)
    live.editor_command("getSelection")
    with pytest.raises(UsageError, match="being typed"):
        write_passage(score, PASSAGE)
    # Each of these keys would enter a note.
    xdotool("type", "ce")
    xdotool("key", "Escape")
    assert opening.within(PATIENCE_S, lambda: not is_typing(score))
    assert "dolce" in json.dumps(read_passage(score, bars="1").passage)
    assert re.findall(r"[A-G]\d", bars(score, 1)) == ["C5", "D5", "E5"]
    assert write_passage(score, PASSAGE).changed == "3"


def test_two_windows_of_one_name_are_bound_and_an_empty_one_closes_neither(score, version, tmp_path):
    if version < "4":
        pytest.skip("MuseScore 3 has one window")
    (second := tmp_path / "elsewhere" / score.name).parent.mkdir()
    shutil.copy(score, second)
    assert live.open_score(score).url != live.open_score(second).url
    for path, pitch in ((score, "A4"), (second, "B4"), (score, "C5")):
        write_passage(path, {"bars": [{"bar": 3, "flute": f"{pitch}/1"}]})
        with session_for(path) as session:
            (shown := tmp_path / "shown.mscz").write_bytes(session.as_the_editor_saves_it())
        assert bars(shown, 3) == f"{pitch}/1"
    window = binding_of(second).window
    live.close_score(second)
    assert not window.process.is_running

    if version < "4.7":
        empty, before = headless.start_editor(real_musescore().command), score.read_bytes()
        time.sleep(1)
        with pytest.raises(UsageError, match="nothing was written; close that window"):
            write_passage(score, PASSAGE)
        assert score.read_bytes() == before
        assert live.editor_command("addStaffText", {"measure": 4, "text": "dolce"}).route == "native"
        empty.kill()
        empty.wait()
    assert write_passage(score, PASSAGE).changed == "3"
    assert binding_of(score).window.process.is_running


def test_doctor_closes_the_window_that_it_opened(score, monkeypatch):
    monkeypatch.setattr(opening, "can_be_headless", lambda: False)
    monkeypatch.setattr(trial, "STEPS", trial.STEPS[:7])
    earlier = set(headless._started)
    assert {check.name: check.state for check in doctor(live=True).checks}["addNote"] == "ok"
    (process_id,) = set(headless._started) - earlier
    assert headless._started[process_id].wait(PATIENCE_S) is not None
