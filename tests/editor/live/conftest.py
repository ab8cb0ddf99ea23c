import pytest
from support.actions import built
from support.editors import require_headless_editor

PLAN = {
    "parts": [{"id": "fl", "name": "Flute"}, {"id": "cl", "name": "Clarinet in Bb"}],
    "bars": [{"bar": 1, "time": "4/4", "fl": "(C5/4 D5) E5/2", "cl": "G4/1"}, {"bar": 2, "fl": "3:2{C5/2 D5 E5}"}]
    + [{"bar": number, "fl": "R"} for number in range(3, 7)],
}


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    require_headless_editor()
    return built(PLAN, tmp_path_factory.mktemp("pristine") / "duet.mscz").read_bytes()


@pytest.fixture
def own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
