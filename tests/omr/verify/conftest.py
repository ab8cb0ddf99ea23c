import pytest
from support.proofreading import SONG, prepared


@pytest.fixture(scope="session")
def song(tmp_path_factory):
    """A working directory of SONG as MuseScore prints it. Tests must not change it."""
    return prepared(tmp_path_factory.mktemp("song"), SONG)
