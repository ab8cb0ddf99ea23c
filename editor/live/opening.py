"""Opening a score in an editor, binding it, and closing it."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

from scorewright.core.errors import MissingProgramError, UsageError
from scorewright.core.progress import raise_if_cancelled
from scorewright.editor.live.bindings import Binding, all_bindings, binding_of, has_in_front
from scorewright.editor.live.empty_windows import one_window_at_a_time
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.editor.live.finding import is_ours, persons_windows, window_at
from scorewright.editor.live.headless import Headless, end_headless, start_editor, start_headless
from scorewright.editor.live.limits import timeout
from scorewright.editor.live.loadable import check_opens, loadable
from scorewright.editor.live.processes import Process, window_processes
from scorewright.editor.live.session import Session, release, session_for
from scorewright.editor.live.window import REINSTALL, Window, answering_windows, capabilities_of, talking_to
from scorewright.editor.mscx.file import load_file
from scorewright.editor.mscx.lock import locked_score
from scorewright.editor.musescore.locate import find_musescore
from scorewright.plugin.install import installation_for

# Under the minute that some agents' hosts allow a call.
START_TIMEOUT_S = 50
POLL_INTERVAL_S = 0.1
START_PLUGIN = "if the plugin has not started by itself, choose Scorewright in MuseScore 4's Plugins menu"

_Found = TypeVar("_Found")


# "saved": the file holds what the editor showed. "newer": it holds another program's change, which the editor never
# loaded. "gone": the editor or the file was no longer there, or did not answer.
Closing = Literal["saved", "newer", "gone"]


def open_score(path: Path, *, headless: bool = False, musescore: str | None = None) -> Binding:
    """Returns once the plugin has shown that it has this very file open."""
    path = path.resolve()
    with locked_score(path):
        file_format = load_file(path).root.get("version", "")
        with session_for(path) as session:
            if session:
                return session.binding
        program = find_musescore(musescore)
        version = program.version()
        check_opens(path, file_format, version)
        if headless:
            return _open_headless(path, program.command, version)
        return _open_in_window(path, program.command, version)


def bind_score(path: Path, url: str | None = None) -> Binding:
    """Bind a score that is already in front in a window, or in the one at `url`. This saves it."""
    path = path.resolve()
    if url and not is_ours(url):
        raise UsageError(f"{url[:100]}: is no address of our plugin; leave it out, or give editor-status's")
    with locked_score(path):
        with session_for(path) as session:
            if session and url in (None, session.binding.url):
                session.take_editors_state()
                return session.binding
            if session and session.binding.private_folder:
                raise UsageError(f"{path}: is open in a headless editor; run close-score first")
        if not (windows := [window_at(url)] if url else persons_windows()):
            raise NoEditorError(f"{path}: no MuseScore runs our plugin; run open-score")
        if window := _showing(path, windows):
            return _bind(path, window)
        names = [score["scoreName"] for window in windows if (score := capabilities_of(window)["score"])]
        shown = f"has {', '.join(names)} in front" if names else "has no score open"
        if path.stem in names:
            shown = "has another file of this name in front"
        # MuseScore 4's name for a file that it has imported.
        remedy = "save it there once" if path.name in names else "open this score there, or run open-score"
        raise EditorError(f"{path}: the editor {shown}; {remedy}", "wrong_score")


def close_score(path: Path, *, quitting: bool = False) -> Closing:
    """Save, close and unbind.

    MuseScore 4 has a window for each score, which goes too if we opened it. With `quitting`, so does MuseScore 3.
    """
    if (binding := binding_of(path)) is None:
        raise UsageError(f"{path}: is not bound to an editor; editor-status lists the scores that are")
    closing: Closing = "gone"
    try:
        if binding.path.exists():
            closing = _save_and_close(binding.path, quitting=quitting)
    except EditorError:
        # No person works in a headless editor and all our edits are in the file, so even a stuck one may be ended.
        if not binding.private_folder:
            raise
    release(binding)
    return closing


def can_be_headless() -> bool:
    """Elsewhere MuseScore takes its settings from the system, and has no offscreen mode."""
    return sys.platform == "linux"


def within(seconds: float, find: Callable[[], _Found | None]) -> _Found | None:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(NoEditorError):
            if found := find():
                return found
        if time.monotonic() >= deadline:
            return None
        time.sleep(POLL_INTERVAL_S)
        raise_if_cancelled()


def _save_and_close(path: Path, *, quitting: bool) -> Closing:
    with session_for(path) as session:
        if session is None:
            return "gone"
        session.take_editors_state()
        closing: Closing = "newer" if session.is_behind else "saved"
        binding, window = session.binding, session.plugin.window
        if binding.private_folder:
            return closing
        is_version_3 = session.capabilities["museScoreVersion"].startswith("3.")
        with one_window_at_a_time(window):
            _request_that_may_end_the_editor(session, "close")
            if binding.is_our_window and not is_version_3 and window.process:
                window.process.end()
        if binding.is_our_window and is_version_3 and quitting:
            _request_that_may_end_the_editor(session, "quit")
        return closing


def _request_that_may_end_the_editor(session: Session, action: str) -> None:
    try:
        session.plugin.request(action)
    except EditorError as error:
        if error.code not in ("closed", "declined"):
            raise


def _open_headless(path: Path, command: tuple[str, ...], version: str) -> Binding:
    if not can_be_headless():
        raise UsageError(
            f"{path}: a headless editor needs Linux; open it in a window, or edit the file without opening it"
        )
    seconds, editor = max(START_TIMEOUT_S, timeout()), None
    try:
        with loadable(path, version, command):
            editor = started = start_headless(command, version, path)
            if not (window := within(seconds, lambda: _loaded(started, path))):
                cause = f"MuseScore did not open it within {seconds:g} s, and may have asked about it in a dialog"
                raise EditorError(f"{path}: {cause}; check that it opens in a window", "timeout")
        binding = Binding.to(path, window, command)
        binding.private_folder = str(editor.folder)
        with talking_to(window) as plugin:
            Session(binding, plugin).note_fresh_load()
    except BaseException:
        if editor:
            end_headless(editor.process.pid, editor.folder)
        raise
    return binding


def _loaded(editor: Headless, path: Path) -> Window | None:
    if editor.process.poll() is not None:
        raise EditorError(
            f"{path}: MuseScore ended as it started; run `pipeline doctor`", "closed", editor.last_log_lines()
        )
    window = _showing(path, answering_windows(editor.plugin_folder))
    return replace(window, process=Process.numbered(editor.process.pid)) if window else None


def _open_in_window(path: Path, command: tuple[str, ...], version: str) -> Binding:
    installation = installation_for(int(version.partition(".")[0]))
    if not installation or not installation.connection:
        raise MissingProgramError(f"{path}: MuseScore {version} lacks our plugin; run `pipeline install-plugin`")
    if not installation.is_current:
        raise MissingProgramError(f"{installation.folder}: the plugin is of another release; {REINSTALL}")
    folder, seconds = Path(installation.folder), max(START_TIMEOUT_S, timeout())
    if window := _showing(path, answering_windows(folder, window_processes())):
        return _bind(path, window, command)
    with loadable(path, version, command):
        started = start_editor([*command, str(path)])
        window = within(seconds, lambda: _showing(path, answering_windows(folder)))
    if not window:
        remedy = START_PLUGIN if installation.major_version > 3 else "restart it"
        raise NoEditorError(
            f"{path}: MuseScore was started, but its plugin did not report this score within {seconds:g} s; "
            f"answer any dialog, {remedy}, and run bind-score"
        )
    return _bind(
        path, window, command, is_our_window=bool(window.process and window.process.descends_from(started.pid))
    )


def _showing(path: Path, windows: list[Window]) -> Window | None:
    """The window that has the score in front. One that is bound to another file of the same name is tried last."""
    taken = {binding.url for binding in all_bindings() if binding.score_name == path.stem and binding.path != path}
    for window in sorted(windows, key=lambda window: window.url in taken):
        try:
            if has_in_front(path, capabilities_of(window)):
                return window
        except EditorError as error:
            if error.code not in ("busy", "closed") and not isinstance(error, NoEditorError):
                raise
    return None


def _bind(path: Path, window: Window, command: tuple[str, ...] = (), *, is_our_window: bool = False) -> Binding:
    binding = Binding.to(path, window, command)
    binding.is_our_window = is_our_window
    with talking_to(window) as plugin:
        Session(binding, plugin).take_editors_state()
    return binding
