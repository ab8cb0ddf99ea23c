"""Opening a score in an editor, binding it, and closing it."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scorewright.core.errors import MissingProgramError, UsageError
from scorewright.core.progress import raise_if_cancelled
from scorewright.editor.history.store import locked_history
from scorewright.editor.install_steps import websockets_step
from scorewright.editor.live.bindings import Binding, binding_of
from scorewright.editor.live.client import connected, port_taken
from scorewright.editor.live.errors import EditorError, NoEditorError, PortTakenError
from scorewright.editor.live.finding import connected_at, usual_url
from scorewright.editor.live.headless import Headless, end_headless, start_editor, start_headless
from scorewright.editor.live.session import Session, connected_to, release, session_for
from scorewright.editor.locate import find_musescore
from scorewright.editor.score_file import ScoreFile
from scorewright.plugin.install import installation_for

# Under the minute that some agents' hosts allow a call.
START_TIMEOUT_S = 50
POLL_INTERVAL_S = 0.1
START_PLUGIN = "in MuseScore 4, enable Scorewright under Home > Plugins, then choose it in the Plugins menu"


def open_score(path: Path, *, headless: bool = False, musescore: str | None = None) -> Binding:
    """Returns once the plugin has shown that it has this very file open."""
    path = path.resolve()
    with locked_history(path):
        file_version = ScoreFile(path).root.get("version", "")
        with session_for(path) as session:
            if session:
                return session.binding
        program = find_musescore(musescore)
        version = program.version()
        _check_opens(path, file_version, version)
        if headless:
            return _open_headless(path, program.command, version)
        return _open_in_window(path, program.command, version)


def bind_score(path: Path, url: str) -> Binding:
    """Bind a score that is already in front in the editor at `url`. This saves it."""
    path = path.resolve()
    with locked_history(path), connected_at(url) as (client, plugin_folder):
        if not client.is_ours:
            raise port_taken(url)
        old = binding_of(path)
        if old and old.private_folder and old.plugin_folder != plugin_folder:
            raise UsageError(f"{path}: is open in a headless editor; run close-score first")
        binding = old if old and old.plugin_folder == plugin_folder else Binding(str(path), url, plugin_folder)
        binding.score_name = path.stem
        session = Session(binding, client)
        if (front := _in_front(session.capabilities)) != path.stem:
            shown = f"has {front} in front" if front else "has no score open"
            raise EditorError(f"{path}: the editor {shown}; open this score there, or run open-score", "wrong_score")
        session.take_editors_state()
        return binding


def close_score(path: Path) -> bool:
    """Save, close and unbind. Returns whether the score is closed; some versions leave that to the person."""
    if (binding := binding_of(path)) is None:
        raise UsageError(f"{path}: is not bound to an editor; editor-status lists the scores that are")
    closed = True
    try:
        if binding.path.exists():
            closed = _save_and_close(binding)
    except EditorError:
        # No person works in a headless editor and all our edits are in the file, so even a stuck one may be ended.
        if not binding.private_folder:
            raise
    release(binding)
    return closed


def can_be_headless(version: str) -> bool:
    """MuseScore 4 has no way to start a lasting plugin unattended."""
    return sys.platform == "linux" and version.startswith("3.")


def wait_for_plugin(url: str, seconds: float) -> None:
    def listens() -> bool:
        with connected_at(url):
            return True

    if not _comes_true(listens, seconds):
        remedy = START_PLUGIN if any(map(installation_for, (3, 4))) else "run `pipeline install-plugin`"
        raise NoEditorError(f"{url}: no editor is listening; start MuseScore, and {remedy}")


def _save_and_close(binding: Binding) -> bool:
    with session_for(binding.path) as session:
        if session is None:
            return True
        session.take_editors_state(showing_file=False)
        if can_close := "close" in session.capabilities["commands"]:
            session.client.request("close")
        return can_close


def _check_opens(path: Path, file_version: str, version: str) -> None:
    """MuseScore would ask about a newer file in a dialog. Format 3.02 came with 3.6."""
    major, minor = (int(number) for number in version.split(".")[:2])
    if int(file_version.partition(".")[0]) > major or (file_version == "3.02" and (major, minor) < (3, 6)):
        raise UsageError(
            f"{path}: has format {file_version}, which is too new for MuseScore {version}; "
            "name a newer one in --musescore, or edit the file without opening it"
        )


def _open_headless(path: Path, command: tuple[str, ...], version: str) -> Binding:
    if not can_be_headless(version):
        raise UsageError(
            f"{path}: a headless editor needs MuseScore 3 on Linux, and this is {version} on {sys.platform}; "
            "open it in a window, or edit the file without opening it"
        )
    editor = start_headless(command, path)
    binding = Binding(str(path), editor.connection.url, str(editor.plugin_folder), path.stem)
    binding.private_folder, binding.process_id = str(editor.folder), editor.process.pid
    try:
        if not _comes_true(lambda: _has_loaded(editor, path), START_TIMEOUT_S):
            cause = f"MuseScore did not open it within {START_TIMEOUT_S} s, and may have asked about it in a dialog"
            raise EditorError(f"{path}: {cause}; check that it opens in a window", "timeout")
        with connected_to(binding) as client:
            Session(binding, client).note_fresh_load()
    except BaseException:
        end_headless(editor.process.pid, editor.folder)
        raise
    return binding


def _has_loaded(editor: Headless, path: Path) -> bool:
    if editor.process.poll() is not None:
        raise EditorError(f"{path}: MuseScore ended as it started; run `pipeline doctor`", "closed", editor.log()[-3:])
    for line in editor.log():
        if "Scorewright: the QML module" in line:
            raise _lacks_websockets(path)
        if "Scorewright: cannot listen" in line:
            raise PortTakenError(f"{path}: another program took port {editor.connection.port} first; try again")
    with connected(editor.connection.url, [editor.connection]) as client:
        return client.is_ours and _in_front(client.request("getCapabilities")) == path.stem


def _open_in_window(path: Path, command: tuple[str, ...], version: str) -> Binding:
    installation = installation_for(int(version.partition(".")[0]))
    if not installation or not installation.connection:
        raise MissingProgramError(f"{path}: MuseScore {version} lacks our plugin; run `pipeline install-plugin`")
    if installation.major_version == 3 and command[0].startswith("/usr/bin/") and websockets_step():
        raise _lacks_websockets(path)
    url = usual_url(installation)

    def is_in_front() -> bool:
        with connected_at(url) as (client, _):
            if not client.is_ours:
                raise port_taken(url)
            return _in_front(client.request("getCapabilities")) == path.stem

    if not _comes_true(is_in_front, 0):
        start_editor([*command, str(path)])
        if not _comes_true(is_in_front, START_TIMEOUT_S):
            remedy = START_PLUGIN + ", with no other score open" if installation.major_version > 3 else "restart it"
            raise NoEditorError(
                f"{path}: MuseScore was started, but its plugin did not report this score within {START_TIMEOUT_S} s; "
                f"answer any dialog, {remedy}, and run bind-score"
            )
    return bind_score(path, url)


def _lacks_websockets(path: Path) -> MissingProgramError:
    remedy = step.instruction if (step := websockets_step()) else "install it for this MuseScore's Qt"
    return MissingProgramError(f"{path}: MuseScore lacks the QML module QtWebSockets; {remedy}")


def _in_front(capabilities: dict[str, Any]) -> str:
    return str((capabilities["score"] or {}).get("scoreName", ""))


def _comes_true(question: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            if question():
                return True
        except NoEditorError:
            pass
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_INTERVAL_S)
        raise_if_cancelled()
