"""A bound score and its editor, held for the length of one command."""

import hashlib
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from scorewright.core.archive import is_archive, read_archive
from scorewright.core.errors import InputError, UsageError
from scorewright.core.files import hidden_folder, replacing, write_atomically
from scorewright.core.progress import cancelled_by
from scorewright.editor.history.store import digest, locked_history
from scorewright.editor.live.bindings import Binding, binding_of
from scorewright.editor.live.client import Client, connected
from scorewright.editor.live.errors import EditorError, NoEditorError, PortTakenError
from scorewright.editor.live.headless import end_headless
from scorewright.plugin.connection import read_connection

# What MuseScore rewrites when a person only looks at a score.
_NOT_THE_SCORE = ("Thumbnails/", "viewsettings.json")

_held = threading.local()
_log = logging.getLogger(__name__)


class Session:
    def __init__(self, binding: Binding, client: Client) -> None:
        self.binding, self.client, self.path = binding, client, binding.path
        client.score_name = binding.score_name
        self.capabilities: dict[str, Any] = client.request("getCapabilities")
        self.is_in_step = False

    @property
    def can_reload(self) -> bool:
        return "reload" in self.capabilities["commands"]

    def require_reload(self, details: Sequence[str] = ()) -> None:
        if not self.can_reload:
            raise UsageError(
                f"{self.path}: is open in MuseScore {self.capabilities['museScoreVersion']}, where a plugin cannot "
                "load a changed file, so nothing was written; close the score there and try again, or use 4.7",
                details,
            )

    def take_editors_state(self, *, showing_file: bool = True) -> None:
        """Make the file hold a person's unsaved edits. With none, it keeps its bytes, which the history goes by.

        No MuseScore tells a plugin whether there are any, so the editor saves and we compare.
        """
        before = _Version(self.path)
        changed_on_disk = digest(before.content) != self.binding.file_digest
        aside = hidden_folder(self.path.parent) / f"{self.path.stem}.{digest(before.content)[:8]}{self.path.suffix}"
        if changed_on_disk:
            write_atomically(aside, before.content, like=self.path)
        # Binding always rewrites the file, so then the copy is kept without a word.
        level = logging.WARNING if self.binding.editor_digest else logging.INFO
        saved = self._save()
        edited = saved != self.binding.editor_digest
        if edited:
            self._agree(saved)
        else:
            before.put_back()
        if changed_on_disk and edited and _digest_of_score(aside) != saved:
            _log.log(level, "%s: now holds what the editor shows; what was on disk is kept as %s", self.path, aside)
        elif changed_on_disk:
            aside.unlink()
        if changed_on_disk and not edited and showing_file:
            self.require_reload()
            self.reload()

    def save_native_edit(self) -> None:
        self._agree(self._save())

    def reload_if_changed(self) -> None:
        if digest(self.path.read_bytes()) != self.binding.file_digest:
            self.reload()

    def reload(self) -> None:
        content = self.path.read_bytes()
        try:
            self.client.request("reload", {"path": str(self.path)})
        except EditorError as error:
            raise EditorError(
                f"{self.path}: is changed, but the editor does not show it: {error}", error.code
            ) from None
        was_overwritten = self.path.read_bytes() != content
        self.note_fresh_load()
        # The person edited meanwhile, was asked about it on closing, and saved.
        if was_overwritten:
            raise EditorError(f"{self.path}: was saved in the editor over this change; make the change again")

    def note_fresh_load(self) -> None:
        """Learn how the editor writes the file that it has just loaded."""
        before = _Version(self.path)
        saved = self._save()
        before.put_back()
        self._agree(saved)

    def as_the_editor_saves_it(self) -> bytes:
        before = _Version(self.path)
        self._save()
        content = self.path.read_bytes()
        before.put_back()
        return content

    def _agree(self, editor_digest: str) -> None:
        self.binding.editor_digest, self.binding.file_digest = editor_digest, digest(self.path.read_bytes())
        self.binding.store()

    def _save(self) -> str:
        if not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            raise InputError(f"{self.path}: it or its folder is read-only, so the editor cannot save; use a copy")
        before, mode = _stamp(self.path), self.path.stat().st_mode
        self.client.request("save")
        # MuseScore 3.2 does not tell a plugin a score's path, so this is what shows that it is this file.
        if _stamp(self.path) == before:
            raise EditorError(
                f"{self.path}: the editor saved {self.binding.score_name}, but not to this file; "
                "close the other score of that name, and open this one",
                "wrong_score",
            )
        # MuseScore saves to a new file, which everybody may read.
        with suppress(PermissionError):
            self.path.chmod(mode)
        return _digest_of_score(self.path)


class _Version:
    """A file as it is now."""

    def __init__(self, path: Path) -> None:
        self.path, self.content, self.status = path, path.read_bytes(), path.stat()

    def put_back(self) -> None:
        # Taking back our own save is no new work, so a cancellation does not stop it.
        with cancelled_by(None), replacing(self.path) as temporary:
            temporary.write_bytes(self.content)
            os.utime(temporary, ns=(self.status.st_atime_ns, self.status.st_mtime_ns))


@contextmanager
def session_for(path: Path) -> Iterator[Session | None]:
    """None if the score is not bound, or if its editor has closed it since, which ends the binding."""
    sessions: dict[Path, Session] = vars(_held).setdefault("sessions", {})
    path = path.resolve()
    if path in sessions:
        yield sessions[path]
        return
    with locked_history(path), ExitStack() as stack:
        binding = binding_of(path)
        session = _resume(binding, stack) if binding else None
        if session:
            sessions[path] = session
            stack.callback(sessions.pop, path)
        yield session


@contextmanager
def in_step(path: Path, *, writing: bool) -> Iterator[None]:
    with session_for(path) as session:
        if session and writing:
            session.require_reload()
        with stepping(session) if session else nullcontext():
            yield


@contextmanager
def stepping(session: Session) -> Iterator[None]:
    """`in_step` for a session that is at hand. Nested, it does nothing more."""
    if session.is_in_step:
        yield
        return
    session.take_editors_state()
    session.is_in_step = True
    try:
        yield
    finally:
        session.is_in_step = False
        with cancelled_by(None):
            session.reload_if_changed()


@contextmanager
def connected_to(binding: Binding) -> Iterator[Client]:
    connection = read_connection(Path(binding.plugin_folder))
    with connected(binding.url, [connection] if connection else []) as client:
        yield client


def release(binding: Binding) -> None:
    if binding.private_folder:
        end_headless(binding.process_id, Path(binding.private_folder))
    binding.forget()


def _resume(binding: Binding, stack: ExitStack) -> Session | None:
    try:
        client = stack.enter_context(connected_to(binding))
        if client.is_ours and binding.score_name in (session := Session(binding, client)).capabilities["openScores"]:
            return session
    except (NoEditorError, PortTakenError):
        pass
    release(binding)
    return None


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _digest_of_score(path: Path) -> str:
    members = read_archive(path) if is_archive(path) else {"": path.read_bytes()}
    total = hashlib.sha256()
    for name in sorted(members):
        if not any(word in name for word in _NOT_THE_SCORE):
            total.update(hashlib.sha256(members[name]).digest())
    return total.hexdigest()
