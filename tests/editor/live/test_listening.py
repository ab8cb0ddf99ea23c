"""Our side of a call, against a stand-in that posts as the plugin does."""

import json
import socket
import stat

import pytest

from scorewright.editor.live.listening import listening
from scorewright.plugin.connection import Connection


@pytest.fixture
def connection(tmp_path):
    (connection := Connection()).write(tmp_path)
    return connection


def calls(folder):
    return json.loads((folder / ".scorewright" / "calls.json").read_text())


def test_only_a_post_with_the_proof_for_this_port_gets_a_request(connection, tmp_path):
    with listening(tmp_path) as listener, listener.calling("w", 5):
        ((port, challenge),) = ((call["port"], call["challenge"]) for call in calls(tmp_path))
        for path, is_accepted in (
            (f"/w/{Connection().proof(port, challenge, 'w')}", False),
            (f"/w/{connection.proof(port + 1, challenge, 'w')}", False),
            (f"/x/{connection.proof(port, challenge, 'w')}", False),
            ("/", False),
            ("/w/é", False),
            (f"/w/{connection.proof(port, challenge, 'w')}", True),
        ):
            with socket.create_connection(("127.0.0.1", port)) as plugin:
                plugin.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: 2\r\n\r\n{{}}".encode())
                if post := listener.accept(5):
                    post.respond("request")
                assert plugin.recv(1000).endswith(b"request") == is_accepted


def test_calls_are_private_and_share_the_file_and_a_killed_callers_is_dropped(connection, tmp_path):
    with listening(tmp_path) as killed, listening(tmp_path) as first, listening(tmp_path) as second:
        with killed.calling("old", -1), first.calling("a", 5), second.calling("b", 5):
            assert [call["window"] for call in calls(tmp_path)] == ["a", "b"]
            assert connection.token not in json.dumps(calls(tmp_path))
        assert calls(tmp_path) == []
    assert stat.S_IMODE((tmp_path / ".scorewright" / "calls.json").stat().st_mode) == 0o600
