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


@pytest.fixture(scope="session")
def scanned_draft(tmp_path_factory):
    """The working directory of six scanned bars that the built-in reader has drafted. Copy it before changing it."""
    from support.page_files import first_system, save

    from scorewright.pipeline.api import draft

    folder = tmp_path_factory.mktemp("scanned")
    return draft([save(folder / "scan.png", first_system())], output_dir=folder / "work").workdir
