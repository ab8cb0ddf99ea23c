"""Against stand-ins for other projects' plugins."""

import socketserver
import threading

import pytest
from support.editors import other_plugin

from scorewright.core.errors import UsageError
from scorewright.editor.live import client
from scorewright.editor.live.client import connected
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.pipeline.operations import live

pytestmark = pytest.mark.usefixtures("own_state")


def speaking(wire, reply):
    def answer(request, socket):
        if wire not in request:
            return {"error": "Missing 'command' field"}
        if request[wire] == "ping":
            return {"result": "pong"} | ({"status": "success"} if wire == "action" else {})
        return reply(socket) if callable(reply) else reply

    return other_plugin(answer)


@pytest.mark.parametrize("wire", ["action", "command"])
def test_either_format_is_found_and_gets_the_request_as_it_is(wire):
    with speaking(wire, {"result": {"commands": ["transpose"]}}) as (url, heard):
        assert live.editor_command("transpose", {"semitones": 2}, url=url).result == {"commands": ["transpose"]}
        assert heard[-1] == {wire: "transpose", "params": {"semitones": 2}}
        status = live.editor_status(url=url)
    assert (status.plugin, status.wire, status.commands) == ("other", wire, {"declared": ["transpose"]})


@pytest.mark.parametrize(
    "reply",
    [
        {"status": "error", "message": "no staff"},
        {"error": "no staff"},
        {"status": "success", "result": {"error": "no staff"}},
        {"status": "success", "result": {"success": False, "message": "no staff"}},
        {"status": "success", "result": {"success": True, "results": [{}, {"result": {"error": "no staff"}}]}},
    ],
)
def test_a_failure_is_seen_however_it_is_wrapped(reply):
    with speaking("action", reply) as (url, _), pytest.raises(EditorError, match="addNote failed: no staff"):
        live.editor_command("addNote", url=url)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "no answer to addNote"),
        (lambda socket: socket.close(), "the editor closed during addNote"),
        ("<html>", "not a JSON object"),
        ("[]", "not a JSON object"),
        ({"result": "x" * 2000}, "past the limit"),
    ],
)
def test_an_edit_with_no_good_answer_is_not_sent_again(reply, cause, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 1000)
    with speaking("action", reply) as (url, heard), connected(url) as editor:
        if reply is None:
            monkeypatch.setenv("SCOREWRIGHT_EDITOR_TIMEOUT", "0.5")
        with pytest.raises(EditorError, match=f"{cause}.*was not sent again"):
            editor.request("addNote")
    assert [request["action"] for request in heard] == ["ping", "addNote"]


def test_an_oversized_request_is_not_sent():
    with speaking("action", {"result": 1}) as (url, heard), pytest.raises(UsageError, match="past the limit"):
        live.editor_command("addLyrics", {"lyrics": ["la" * 600_000]}, url=url)
    assert len(heard) == 1


def test_our_plugin_of_an_earlier_release_is_named_and_gets_no_request():
    with other_plugin(lambda *_: {"result": "pong", "plugin": "scorewright"}) as (url, heard):
        with pytest.raises(EditorError, match=r"earlier release.*install-plugin"):
            live.editor_command("getScore", url=url)
        assert len(heard) == 1


def test_a_port_that_another_program_has_is_named():
    class Web(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(4096)
            self.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Web) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(EditorError, match="is no MuseScore plugin"):
            live.editor_status(url=f"ws://127.0.0.1:{server.server_address[1]}")
    with (
        other_plugin(lambda *_: {"jsonrpc": "2.0"}) as (url, _),
        pytest.raises(EditorError, match="is no MuseScore plugin"),
    ):
        live.editor_status(url=url)


def test_no_editor_and_no_address(monkeypatch):
    monkeypatch.setattr(live, "CONNECT_WAIT_S", 0)
    with pytest.raises(NoEditorError, match="install-plugin"):
        live.editor_connect()
    with pytest.raises(UsageError, match="not a WebSocket address"):
        live.editor_status(url="8765")
