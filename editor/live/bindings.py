"""Which scores are open in which editor, kept on disk so that every process knows."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from scorewright.core.errors import InputError
from scorewright.core.files import write_atomically
from scorewright.core.progress import cancelled_by
from scorewright.plugin.places import state_folder

FORMAT = 1


@dataclass
class Binding:
    score: str
    url: str
    # The plugin's folder, which holds its token.
    plugin_folder: str
    # MuseScore's own name for the open score, which the plugin checks on every request.
    score_name: str = ""
    # Set for a headless editor: its settings, which go when it does.
    private_folder: str = ""
    process_id: int = 0
    # Digests of the file, and of the editor's own writing of it, when the two were last known to agree.
    file_digest: str = ""
    editor_digest: str = ""
    cursor: dict[str, Any] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return Path(self.score)

    def store(self) -> None:
        # It records what the editor has done already, so a cancellation does not stop it.
        with cancelled_by(None):
            write_atomically(_record(self.path), json.dumps({"format": FORMAT, **asdict(self)}))

    def forget(self) -> None:
        _record(self.path).unlink(missing_ok=True)


def binding_of(score: Path) -> Binding | None:
    return _read(_record(score))


def all_bindings() -> list[Binding]:
    return sorted(filter(None, map(_read, (state_folder() / "bound").glob("[!.]*.json"))), key=lambda b: b.score)


def _record(score: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(score.resolve()))).hexdigest()[:24]
    return state_folder() / "bound" / f"{name}.json"


def _read(record: Path) -> Binding | None:
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{record}: was written by a newer Scorewright; upgrade, or close that editor")
        return Binding(**{item.name: stored[item.name] for item in fields(Binding) if item.name in stored})
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{record}: is damaged; delete it, then bind the score again") from None
