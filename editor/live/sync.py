"""Keeping a file and the editor that has it open in step. Light to import: every edit of a file passes here."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from scorewright.editor.live.bindings import binding_of


@contextmanager
def in_step_with_editor(path: Path, *, writing: bool = True) -> Iterator[None]:
    """Do nothing unless `path` is open in a bound editor. Then the block sees a person's unsaved edits in the file,
    and the editor shows the block's change afterwards. The file's bytes change first only if there were such edits.

    Where a change would disturb the person, this refuses at once. With `writing` off it disturbs no one: the editor
    is not reloaded, and while a text is being typed the block sees the file as last saved. It may be nested.
    """
    if binding_of(path) is None:
        yield
        return
    from scorewright.editor.live.session import changing, reading, session_for

    with session_for(path) as session:
        if session and writing:
            session.check_can_reload()
        with (changing(session) if writing else reading(session)) if session else nullcontext():
            yield


def catch_up_with_editor(path: Path) -> None:
    """Have a bound editor save what a person has changed, before the file is read."""
    with in_step_with_editor(path, writing=False):
        pass
