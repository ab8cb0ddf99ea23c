import socket

import pytest


@pytest.fixture(scope="session", autouse=True)
def away_from_real_editors(tmp_path_factory):
    """No test finds the developer's bound scores, installed plugin or running MuseScore."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("SCOREWRIGHT_MUSESCORE_WS", f"ws://127.0.0.1:{reserved.getsockname()[1]}")
        yield
