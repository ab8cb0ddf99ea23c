import pytest
from support.plans import saved
from support.proofreading import SONG, changed, copied, prepared

SLIPS = {1: {"fl": "D5/4!p E5 A5/8 G5 A5/4"}, 6: {"pf.1": "G4/2."}}


@pytest.fixture(scope="session")
def printed_song(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("song"), SONG)


@pytest.fixture
def work(printed_song, tmp_path):
    """Its plan has a wrong note in bar 1 of the flute, and lacks one in bar 6 of the piano."""
    folder = copied(printed_song, tmp_path)
    saved(folder, changed(SONG, SLIPS))
    return folder
