import os

import pytest
from support.actions import built
from support.editors import require_headless_editor
from support.programs import MUSESCORE_4_VARIABLE, real_musescore, real_musescore_4

PLAN = {
    "parts": [{"id": "fl", "name": "Flute"}, {"id": "cl", "name": "Clarinet in Bb"}],
    "bars": [{"bar": 1, "time": "4/4", "fl": "(C5/4 D5) E5/2", "cl": "G4/1"}, {"bar": 2, "fl": "3:2{C5/2 D5 E5}"}]
    + [{"bar": number, "fl": "R"} for number in range(3, 7)],
}


@pytest.fixture(scope="module", params=["usual", "named4"])
def version(request):
    """Each test runs in the MuseScore that is installed, and in the MuseScore 4 that the variable names."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "named4":
            real_musescore_4()
            patch.setenv("SCOREWRIGHT_MUSESCORE", os.environ[MUSESCORE_4_VARIABLE])
        require_headless_editor()
        yield real_musescore().version()


@pytest.fixture(scope="module")
def pristine(version, tmp_path_factory):
    return built(PLAN, tmp_path_factory.mktemp("pristine") / "duet.mscz").read_bytes()
