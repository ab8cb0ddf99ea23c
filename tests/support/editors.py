"""Real editors for the tests, and stand-ins for other projects' plugins."""

import json
import threading
from contextlib import contextmanager

from support.programs import real_musescore, unavailable
from websockets.sync.server import serve

from scorewright.editor.live.opening import can_be_headless
from scorewright.editor.live.session import session_for

QUARTER = {"numerator": 1, "denominator": 4}


def require_headless_editor():
    real_musescore()
    if not can_be_headless():
        unavailable("a headless editor needs Linux")


def person_enters(path, pitch, measure):
    """An edit that is in the editor and in no file."""
    with session_for(path) as session:
        place = {"staff": 0, "voice": 0, "measure": measure}
        session.plugin.request("addNote", place | {"pitch": pitch, "duration": QUARTER})


@contextmanager
def other_plugin(answer):
    """Yields its address and the requests that it got. `answer(request, socket)` gives a reply, or None for silence."""
    heard = []

    def handle(socket):
        for text in socket:
            heard.append(json.loads(text))
            if (reply := answer(heard[-1], socket)) is not None:
                socket.send(reply if isinstance(reply, str) else json.dumps(reply))

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}", heard
