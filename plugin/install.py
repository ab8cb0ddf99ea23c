"""Putting the plugin where MuseScore finds it, and putting back what was there."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from itertools import count
from pathlib import Path

from scorewright.core.errors import InputError, UsageError
from scorewright.core.progress import uninterrupted
from scorewright.core.storage.documents import reading_record
from scorewright.core.storage.files import write_atomically
from scorewright.plugin.autostart import FOLDER_NAME, MAIN_FILE, Changes, autostart_changes
from scorewright.plugin.connection import Connection, read_connection
from scorewright.plugin.places import data_folder, plugins_folder, state_folder

MAJOR_VERSIONS = (3, 4)
FORMAT = 1


@dataclass
class Installation:
    major_version: int
    folder: str
    # One for each install that changed something, oldest first: a copy of what it replaced, or "" for nothing.
    backups: list[str] = field(default_factory=list)

    @property
    def connection(self) -> Connection | None:
        return read_connection(Path(self.folder))

    @property
    def is_current(self) -> bool:
        paths = plugin_files(Path(self.folder))
        return bool(self.connection) and all(path.is_file() and path.read_bytes() == paths[path] for path in paths)

    def autostart(self, *, enabled: bool) -> Changes:
        return autostart_changes(
            self.major_version, Path(self.folder), data_folder(self.major_version), enabled=enabled
        )


def installations() -> list[Installation]:
    return [found for major in MAJOR_VERSIONS if (found := installation_for(major))]


def installation_for(major_version: int) -> Installation | None:
    if not (record := _record(major_version)).exists():
        return None
    with reading_record(record, FORMAT, "delete it, then run `pipeline install-plugin`", "format") as stored:
        return Installation(major_version, stored["folder"], stored["backups"])


def planned_installation(major_version: int, plugins: Path | None = None) -> Installation:
    """The one that there is, or else the one that `install` would make."""
    if major_version not in MAJOR_VERSIONS:
        raise UsageError(f"the plugin is for MuseScore 3 and 4, not {major_version}; name another in --musescore")
    folder = (plugins or plugins_folder(major_version)).absolute() / FOLDER_NAME
    installation = installation_for(major_version) or Installation(major_version, str(folder))
    if plugins and str(folder) != installation.folder:
        raise UsageError(f"{installation.folder}: holds the plugin already; run `pipeline install-plugin --restore`")
    return installation


def install(major_version: int, plugins: Path | None = None) -> Installation:
    """Installing again keeps the folder and the token."""
    installation = planned_installation(major_version, plugins)
    folder = Path(installation.folder)
    autostart = installation.autostart(enabled=True)
    with uninterrupted():
        if not (installation.backups and installation.is_current):
            installation.backups.append(back_up(folder, major_version))
            _store(installation)
            write_plugin(folder, installation.connection or Connection())
        apply_changes(autostart)
    return installation


def restore(major_version: int) -> tuple[Path, bool]:
    """Undo the last install. Returns the plugin's folder, and whether an earlier copy is now in it."""
    installation = installation_for(major_version)
    if not installation or not installation.backups:
        raise UsageError(f"the plugin was not installed for MuseScore {major_version}, so there is nothing to restore")
    folder, backup = Path(installation.folder), installation.backups.pop()
    if backup and not Path(backup).is_dir():
        raise InputError(
            f"{backup}: this backup is gone, so nothing was restored; delete {folder} to remove the plugin"
        )
    no_autostart = installation.autostart(enabled=False)
    if folder.exists():
        shutil.rmtree(folder)
    if backup:
        shutil.move(backup, folder)
    if not (folder / MAIN_FILE).exists():
        apply_changes(no_autostart)
    if installation.backups:
        _store(installation)
    else:
        _record(major_version).unlink()
    return folder, bool(backup)


def write_plugin(folder: Path, connection: Connection) -> None:
    for path, content in plugin_files(folder).items():
        write_atomically(path, content)
    connection.write(folder)


def apply_changes(changes: Changes) -> None:
    for path, content in changes.items():
        if content is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, content)


def plugin_files(folder: Path) -> dict[Path, bytes]:
    sources = files("scorewright.plugin").iterdir()
    return {folder / source.name: source.read_bytes() for source in sources if source.name.endswith((".qml", ".js"))}


def back_up(folder: Path, major_version: int) -> str:
    """Outside the plugins folder, where MuseScore would list the copy as a second plugin."""
    if not folder.exists():
        return ""
    places = (state_folder() / "plugin" / f"musescore{major_version}-backup-{number}" for number in count(1))
    backup = next(place for place in places if not place.exists())
    shutil.copytree(folder, backup)
    return str(backup)


def _record(major_version: int) -> Path:
    return state_folder() / "plugin" / f"musescore{major_version}.json"


def _store(installation: Installation) -> None:
    write_atomically(_record(installation.major_version), json.dumps({"format": FORMAT, **asdict(installation)}))
