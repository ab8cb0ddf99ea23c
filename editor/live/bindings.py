"""Which scores are open in which editor, kept on disk so that every process knows."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorewright.core.progress import cancelled_by
from scorewright.core.storage.documents import reading_record
from scorewright.core.storage.files import digest, write_atomically
from scorewright.plugin.places import state_folder

if TYPE_CHECKING:
    from scorewright.editor.live.window import Window

FORMAT = 2


@dataclass
class Binding:
    score: str
    # The plugin's folder, which holds its token.
    plugin_folder: str
    window_id: str = ""
    # 0 where the system does not say which process the editor is.
    process_id: int = 0
    program: str = ""
    # MuseScore's own name for the open score, which the plugin checks on every request.
    score_name: str = ""
    # How this MuseScore is started; empty where a person did that.
    command: list[str] = field(default_factory=list)
    # Whether the window was started for this score.
    is_our_window: bool = False
    # Set for a headless editor: its settings, which go when it does.
    private_folder: str = ""
    # Digests of the file, and of the editor's own writing of it, when the two were last known to agree.
    file_digest: str = ""
    editor_digest: str = ""
    cursor: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def to(path: Path, window: "Window", command: Sequence[str]) -> "Binding":
        binding = Binding(str(path), str(window.plugin_folder), window.id, score_name=path.stem, command=list(command))
        if window.process:
            binding.process_id, binding.program = window.process.id, window.process.program
        return binding

    @property
    def path(self) -> Path:
        return Path(self.score)

    @property
    def window(self) -> "Window":
        from scorewright.editor.live.processes import Process
        from scorewright.editor.live.window import Window

        process = Process(self.process_id, self.program) if self.process_id else None
        return Window(Path(self.plugin_folder), self.window_id, process)

    @property
    def url(self) -> str:
        return self.window.url

    def is_open_in(self, capabilities: dict[str, Any]) -> bool:
        return self.score_name in capabilities["openScores"] and _may_be(self.path, capabilities)

    def store(self) -> None:
        # It records what the editor has done already, so a cancellation does not stop it.
        with cancelled_by(None):
            write_atomically(_record(self.path), json.dumps({"format": FORMAT, **asdict(self)}))

    def forget(self) -> None:
        _record(self.path).unlink(missing_ok=True)


def has_in_front(path: Path, capabilities: dict[str, Any]) -> bool:
    """Whether the editor shows this score. Where MuseScore does not give the path, the name decides."""
    return (capabilities["score"] or {}).get("scoreName") == path.stem and _may_be(path, capabilities)


def _may_be(path: Path, capabilities: dict[str, Any]) -> bool:
    shown = capabilities["file"]["path"]
    return shown is None or (bool(shown) and _record(Path(shown)) == _record(path))


def binding_of(score: Path) -> Binding | None:
    return _read(_record(score))


def all_bindings() -> list[Binding]:
    return sorted(filter(None, map(_read, (state_folder() / "bound").glob("[!.]*.json"))), key=lambda b: b.score)


def _record(score: Path) -> Path:
    return state_folder() / "bound" / f"{digest(os.fsencode(os.path.normcase(score.resolve())))}.json"


def _read(record: Path) -> Binding | None:
    remedy = "delete it, then bind the score again"
    with suppress(FileNotFoundError, NotADirectoryError), reading_record(record, FORMAT, remedy, "format") as stored:
        return Binding(**{item.name: stored[item.name] for item in fields(Binding) if item.name in stored})
    return None
