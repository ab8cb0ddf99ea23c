"""Stand-in files in each system's usual places; only Linux runs here for real."""

import pytest
from support.programs import stand_in

from scorewright.core.errors import MissingProgramError
from scorewright.omr.audiveris import locate
from scorewright.omr.audiveris.locate import FLATPAK_ID, NotInstalledError, find_audiveris


@pytest.fixture(autouse=True)
def empty_machine(tmp_path, monkeypatch):
    for name in (locate.ENVIRONMENT_VARIABLE, "AUDIVERIS_BIN"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"PATH": "bin", "HOME": "home", "ProgramFiles": "PF"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.setattr(locate, "_ROOT", tmp_path)


@pytest.mark.parametrize(
    ("platform", "path"),
    [
        ("linux", "bin/audiveris"),
        ("linux", "opt/audiveris/bin/Audiveris"),
        ("darwin", "Applications/Audiveris.app/Contents/MacOS/Audiveris"),
        ("win32", "PF/Audiveris/Audiveris.exe"),
    ],
)
def test_the_usual_places(tmp_path, monkeypatch, platform, path):
    monkeypatch.setattr(locate, "sys", type("sys", (), {"platform": platform}))
    with pytest.raises(NotInstalledError):
        find_audiveris()
    assert (str(stand_in(tmp_path / path)),) == find_audiveris()


def test_the_flatpak(tmp_path):
    flatpak = stand_in(tmp_path / "bin/flatpak")
    (tmp_path / "var/lib/flatpak/app" / FLATPAK_ID).mkdir(parents=True)
    assert find_audiveris() == (str(flatpak), "run", FLATPAK_ID)


def test_a_setting_comes_first_and_a_wrong_one_is_not_passed_over(tmp_path, monkeypatch):
    _, chosen, flagged = (str(stand_in(tmp_path / name)) for name in ("bin/audiveris", "my tools/omr", "other"))
    monkeypatch.setenv("AUDIVERIS_BIN", chosen)
    assert (find_audiveris(), find_audiveris(f"{flagged} -swap")) == ((chosen,), (flagged, "-swap"))
    monkeypatch.setenv(locate.ENVIRONMENT_VARIABLE, "absent")
    with pytest.raises(MissingProgramError, match="SCOREWRIGHT_AUDIVERIS: no program"):
        find_audiveris()
