"""A bound score and its editor, held for the length of one command."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from scorewright.core.cautions import caution
from scorewright.core.errors import InputError, ScorewrightError, UsageError
from scorewright.core.progress import cancelled_by
from scorewright.core.storage.files import digest
from scorewright.editor.live.bindings import Binding, binding_of
from scorewright.editor.live.empty_windows import one_window_at_a_time, refuse_if_a_window_may_be_empty
from scorewright.editor.live.errors import EditorError, NoEditorError
from scorewright.editor.live.headless import end_headless
from scorewright.editor.live.loadable import loadable
from scorewright.editor.live.snapshot import Snapshot, digest_of_score
from scorewright.editor.live.window import Conversation, talking_to
from scorewright.editor.mscx.lock import locked_score


class Session:
    def __init__(self, binding: Binding, plugin: Conversation) -> None:
        self.binding, self.plugin, self.path = binding, plugin, binding.path
        plugin.score_name = binding.score_name
        self.capabilities: dict[str, Any] = plugin.request("getCapabilities")
        self.step: Literal["reading", "writing"] | None = None

    @property
    def is_behind(self) -> bool:
        """Whether the file has changed since the editor last loaded or saved it."""
        return digest(self.path.read_bytes()) != self.binding.file_digest

    def take_editors_state(self) -> None:
        """Make the file hold a person's unsaved edits. With none, it keeps its bytes, which the history goes by.

        Unless MuseScore says that there are none, it saves and we compare.
        """
        before, changed_on_disk = Snapshot(self.path), self.is_behind
        if not changed_on_disk and self._is_unmodified():
            return
        aside = before.keep_aside() if changed_on_disk else None
        # Binding always rewrites the file, so then the copy is kept without a word.
        was_bound = bool(self.binding.editor_digest)
        try:
            saved = self._save()
        except ScorewrightError:
            if aside and self.path.read_bytes() == before.content:
                aside.unlink()
            raise
        edited = saved != self.binding.editor_digest
        is_persons_save = aside is not None and _holds(aside, saved)
        if is_persons_save or not edited:
            before.put_back()
        if is_persons_save or edited:
            self._agree(saved)
        if aside and (is_persons_save or not edited):
            aside.unlink()
        elif aside and was_bound:
            caution(f"{self.path}: now holds what the editor shows; what was on disk is kept as {aside}")

    def save_native_edit(self) -> None:
        self._agree(self._save())

    def check_can_change(self) -> None:
        """Refuse, before anything is written, while a person is typing a text."""
        if self.plugin.request("getCapabilities")["isTyping"]:
            cause = "a text is being typed in MuseScore, so nothing was written"
            raise UsageError(f"{self.path}: {cause}; try again when the person has pressed Escape")

    def check_can_reload(self) -> None:
        if self.capabilities["reloadsByMenu"]:
            with one_window_at_a_time(self.plugin.window):
                refuse_if_a_window_may_be_empty(self.path, self.plugin.window, "nothing was written")

    def reload(self) -> None:
        try:
            with loadable(self.path, self.capabilities["museScoreVersion"], self.binding.command):
                content = self.path.read_bytes()
                if self.capabilities["reloadsByMenu"]:
                    self._reload_by_menu()
                else:
                    self.plugin.request("reload", {"path": str(self.path)})
                was_overwritten = self.path.read_bytes() != content
        except ScorewrightError as error:
            code = error.code if isinstance(error, EditorError) else ""
            cause = str(error).removeprefix(f"{self.path}: ")
            raise EditorError(f"{self.path}: is changed, but the editor does not show it: {cause}", code) from None
        self.note_fresh_load()
        # The person edited meanwhile, was asked about it on closing, and saved.
        if was_overwritten:
            raise EditorError(f"{self.path}: was saved in the editor over this change; make the change again")

    def _reload_by_menu(self) -> None:
        with one_window_at_a_time(self.plugin.window):
            refuse_if_a_window_may_be_empty(self.path, self.plugin.window, "it was left as it is")
            # MuseScore will open the file that was saved last, in any window.
            ours, was_unmodified = Snapshot(self.path), self._is_unmodified()
            kept = ours.keep_aside()
            if self._save() != self.binding.editor_digest and not was_unmodified:
                self._agree(digest_of_score(self.path))
                raise EditorError(f"the person has edited meanwhile, so their version is back; ours is kept as {kept}")
            ours.put_back()
            kept.unlink()
            self.plugin.request("reload", {"path": str(self.path)})

    def note_fresh_load(self) -> None:
        """Learn how the editor writes the file that it has just loaded."""
        before = Snapshot(self.path)
        saved = self._save()
        before.put_back()
        self._agree(saved)

    def as_the_editor_saves_it(self) -> bytes:
        before = Snapshot(self.path)
        self._save()
        content = self.path.read_bytes()
        before.put_back()
        return content

    def _is_unmodified(self) -> bool:
        return self.plugin.request("getCapabilities")["file"]["modified"] is False

    def _agree(self, editor_digest: str) -> None:
        self.binding.editor_digest, self.binding.file_digest = editor_digest, digest(self.path.read_bytes())
        self.binding.store()

    def _save(self) -> str:
        if not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            raise InputError(f"{self.path}: it or its folder is read-only, so the editor cannot save; use a copy")
        before, mode = _stamp(self.path), self.path.stat().st_mode
        self.plugin.request("save")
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
        return digest_of_score(self.path)


@contextmanager
def session_for(path: Path) -> Iterator[Session | None]:
    """The score's session; None if it is not bound, or if its editor has closed it, which ends the binding."""
    with locked_score(path) as shared, ExitStack() as stack:
        if "session" not in shared and (binding := binding_of(path)) and (session := _resume(binding, stack)):
            shared["session"] = session
            stack.callback(shared.pop, "session")
        yield shared.get("session")


@contextmanager
def reading(session: Session) -> Iterator[None]:
    """The block finds a person's edits in the file. The editor is not reloaded, and a text goes on being typed."""
    if session.step:
        yield
        return
    try:
        session.take_editors_state()
    except EditorError as error:
        if error.code != "typing":
            raise
        caution(f"{session.path}: a text is being typed in MuseScore, so this is the score as last saved")
    session.step = "reading"
    try:
        yield
    finally:
        session.step = None


@contextmanager
def changing(session: Session) -> Iterator[None]:
    """The block finds a person's edits in the file, and the editor shows the file afterwards."""
    if (outer := session.step) == "writing":
        yield
        return
    session.check_can_change()
    session.take_editors_state()
    session.step = "writing"
    try:
        yield
    finally:
        session.step = outer
        with cancelled_by(None):
            if session.is_behind:
                session.reload()


def release(binding: Binding) -> None:
    if binding.private_folder:
        end_headless(binding.process_id, Path(binding.private_folder))
    binding.forget()


def _resume(binding: Binding, stack: ExitStack) -> Session | None:
    with suppress(NoEditorError):
        session = Session(binding, stack.enter_context(talking_to(binding.window)))
        if binding.is_open_in(session.capabilities):
            return session
    release(binding)
    return None


def _holds(path: Path, score_digest: str) -> bool:
    try:
        return digest_of_score(path) == score_digest
    except InputError:
        return False


def _stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns
