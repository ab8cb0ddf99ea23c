"""The player is a stand-in: a test machine has no sound device."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from support.converted_plans import mscz_file
from support.plans import plan
from support.programs import stand_in

from scorewright.core.errors import InputError, MissingProgramError, ProgramError
from scorewright.editor.outputs.audio.player import PLAYER_VARIABLE
from scorewright.pipeline.operations.listen import listen, play, stop


@pytest.fixture
def player(tmp_path, monkeypatch):
    """Returns a function that waits for the nth start, and gives the player's process id and its file."""
    log = tmp_path / "played"
    log.touch()
    body = f"print(os.getpid(), sys.argv[1], file=open({str(log)!r}, 'a'), flush=True); time.sleep(60)"
    monkeypatch.setenv(PLAYER_VARIABLE, str(stand_in(tmp_path / "my player", body)))
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))

    def started(count):
        deadline = time.monotonic() + 30
        while len(lines := log.read_text().splitlines()) < count and time.monotonic() < deadline:
            time.sleep(0.05)
        number, path = lines[count - 1].split(" ", 1)
        return int(number), path

    yield started
    stop()


@pytest.fixture
def track(tmp_path):
    soundfile.write(path := tmp_path / "a track.flac", np.sin(np.arange(8000)) / 2, 8000)
    return path


def is_running(number):
    try:
        os.kill(number, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_second_play_ends_the_first_and_another_process_stops_it(player, track):
    assert play(track).player == "my player"
    first, wav = player(1)
    assert (is_running(first), soundfile.info(wav).format) == (True, "WAV")
    play(track)
    second, _ = player(2)
    assert (is_running(first), is_running(second)) == (False, True)
    command = [sys.executable, "-m", "scorewright.pipeline.cli", "stop"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "Stopped.\n"
    assert (is_running(second), stop().was_playing) == (False, False)


def test_an_agent_plays_and_stops_through_listen(player, tmp_path):
    heard = listen(mscz_file(tmp_path / "a.mscz", plan("C5/1", parts=[{"id": "s", "name": "Flute"}])), play=True)
    assert player(1)[1] == str(heard.audio_path)
    assert listen(stop=True).was_playing


@pytest.mark.usefixtures("player")
def test_failures_are_named(track, tmp_path, monkeypatch):
    monkeypatch.setenv(PLAYER_VARIABLE, "sh -c 'echo no sound card >&2; exit 1'")
    with pytest.raises(ProgramError, match="could not play") as failure:
        play(track)
    assert failure.value.details == ("no sound card",)
    monkeypatch.delenv(PLAYER_VARIABLE)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingProgramError, match="no audio player was found"):
        play(track)
    track.write_text("not audio")
    with pytest.raises(InputError, match="is not audio"):
        play(track)
