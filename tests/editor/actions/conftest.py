import pytest
from support.actions import built, copied
from support.plans import plan

PARTS = [
    {"id": "vn", "instrument": "violin"},
    {"id": "cl", "instrument": "clarinet in Bb"},
    {"id": "dr", "instrument": "drum set"},
]
BARS = (
    {"vn": "R", "key": {"vn": "0", "cl": "2"}},
    {"vn": "R"},
    {"vn": "(C5/4'one' D5'two' E5'three') G5~", "cl": "D4/1"},
    {"vn": "G5/2 3:2{A5/4 G5 F5}"},
    {"vn": "C6/2!8va D6!8-end"},
    {"vn": "R", "time": "6/8"},
)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return built(plan(*BARS, parts=PARTS, title="Trio"), tmp_path_factory.mktemp("actions") / "trio.mscz")


@pytest.fixture
def score(original, tmp_path):
    return copied(original, tmp_path)
