"""Whether the files behind a call's result are still as the call found and left them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from scorewright.core.errors import ScorewrightError
from scorewright.core.storage.archive import SCORE_SUFFIXES
from scorewright.core.storage.files import HIDDEN_FOLDER, observing_writes
from scorewright.editor.edits.gate import is_ours
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.pipeline.account.builds import built_scores, find_pages

# Inode, time of writing and size. A rename keeps all three.
_Stamp = tuple[int, int, int]


class Watch:
    """Watches the files that a call's arguments name, the records of their working directories, and what it writes."""

    def __init__(self, arguments: Mapping[str, Any], *, is_edit: bool = False) -> None:
        # An edit depends on its score or plan alone. A check depends on both a score and its pages.
        self._follows_builds = not is_edit
        self._named = [(name, path) for name, value in arguments.items() for path in _paths_in(name, value)]
        self._at_start: dict[Path, _Stamp] = {}
        self._at_end: dict[Path, _Stamp] = {}
        self._written: dict[_Stamp, Path] = {}
        # The inputs that somebody else changed while the call ran.
        self._disturbed: set[Path] = set()

    @property
    def is_empty(self) -> bool:
        return not self._named

    @property
    def changed_while_running(self) -> list[Path]:
        """The files that anyone changed while the call ran, including the call itself."""
        return _differences(self._at_start, self._at_end)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._at_start = _stamps(self._inputs())
        try:
            with observing_writes(self._note_write):
                yield
        finally:
            inputs = self._inputs()
            self._disturbed |= {path for path in inputs | self._at_start.keys() if self._is_foreign(path)}
            outputs = {path for path in self._written.values() if HIDDEN_FOLDER not in path.parts}
            self._at_end = _stamps(inputs | outputs)

    def changed_since_end(self) -> list[Path]:
        """The files that changed after the call. A change in a bound editor counts, saved or not."""
        for _, path in self._named:
            with suppress(ScorewrightError, OSError):
                for score in built_scores(path) if path.is_dir() else [path]:
                    catch_up_with_editor(score)
        return _differences(self._at_end, _stamps(self._inputs() | self._at_end.keys()))

    def changed_by_others(self) -> list[Path]:
        return sorted(self._disturbed.union(self.changed_since_end()))

    def _inputs(self) -> set[Path]:
        files: set[Path] = set()
        for name, path in self._named:
            # The operation reports a path that cannot be used.
            with suppress(OSError):
                is_output = name.startswith("output_")
                files.update(_files_behind(path, is_output))
                if self._follows_builds and not is_output:
                    files.update(_files_across_a_build(path))
        return files

    def _is_foreign(self, path: Path) -> bool:
        stamp = _stamp(path)
        return stamp != self._at_start.get(path) and stamp not in self._written

    def _note_write(self, finished: Path, path: Path) -> None:
        path = _real(path)
        is_new_workdir = path.name == MANIFEST_NAME and path not in self._written.values()
        if is_new_workdir and HIDDEN_FOLDER not in path.parts and path not in self._inputs():
            # One that was chosen by default, so that no argument names it.
            self._named.append(("output_dir", path.parent))
            self._at_start |= _stamps(_records_in(path.parent))
        # The write would hide such a change.
        if path.exists() and self._is_foreign(path) and path in self._inputs():
            self._disturbed.add(path)
        if stamp := _stamp(finished):
            self._written[stamp] = path


def _paths_in(name: str, value: Any) -> list[Path]:
    if isinstance(value, str) and name.endswith("_path") and os.path.isfile(file := os.path.expanduser(value)):  # noqa: PTH111, PTH113
        # It may be the document itself, on which Path's methods raise.
        return [_real(Path(file))]
    return [_real(item) for item in (value if isinstance(value, list) else [value]) if isinstance(item, Path)]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _files_behind(path: Path, is_output: bool) -> list[Path]:
    if (path / MANIFEST_NAME).is_file():
        return _records_in(path)
    if is_output:
        return []
    if path.is_dir():
        return [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]
    return [path] if path.suffix.lower() in SCORE_SUFFIXES else [path, *_records_in(path.parent)]


def _files_across_a_build(path: Path) -> list[Path]:
    """The scores of a working directory that somebody has worked on, or the records of a score's pages."""
    if path.is_dir():
        return [score for score in built_scores(path) if not is_ours(score)]
    workdir = find_pages(path, "") if path.suffix.lower() in SCORE_SUFFIXES else None
    return _records_in(workdir) if workdir else []


def _records_in(folder: Path) -> list[Path]:
    """A working directory's manifest, corrections, plan and decisions. All else in it is made from them."""
    if not (folder / MANIFEST_NAME).is_file():
        return []
    return [file for file in folder.glob("*.json") if not file.name.startswith(".")]


def _stamp(path: Path) -> _Stamp | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def _stamps(paths: Iterable[Path]) -> dict[Path, _Stamp]:
    return {path: stamp for path in paths if (stamp := _stamp(path))}


def _differences(before: Mapping[Path, _Stamp], after: Mapping[Path, _Stamp]) -> list[Path]:
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
