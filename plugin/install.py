"""Putting the plugin where MuseScore finds it, and putting back what was there."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from itertools import count
from pathlib import Path

from lxml import etree

from scorewright.core.archive import parse_xml
from scorewright.core.errors import InputError, UsageError
from scorewright.core.files import write_atomically
from scorewright.core.progress import uninterrupted
from scorewright.plugin.connection import DEFAULT_PORT, Connection, read_connection
from scorewright.plugin.places import enabled_plugins_file, plugins_folder, state_folder

FOLDER_NAME = "Scorewright"
MAIN_FILE = "scorewright.qml"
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


def installations() -> list[Installation]:
    return [found for major in MAJOR_VERSIONS if (found := installation_for(major))]


def installation_for(major_version: int) -> Installation | None:
    record = _record(major_version)
    if not record.exists():
        return None
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{record}: was written by a newer Scorewright; upgrade")
        return Installation(major_version, stored["folder"], stored["backups"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{record}: is damaged; delete it, then run `pipeline install-plugin`") from None


def planned_installation(major_version: int, plugins: Path | None = None) -> Installation:
    """The one that there is, or else the one that `install` would make."""
    if major_version not in MAJOR_VERSIONS:
        raise UsageError(f"the plugin is for MuseScore 3 and 4, not {major_version}; name another in --musescore")
    folder = (plugins or plugins_folder(major_version)).absolute() / FOLDER_NAME
    installation = installation_for(major_version) or Installation(major_version, str(folder))
    if plugins and str(folder) != installation.folder:
        raise UsageError(f"{installation.folder}: holds the plugin already; run `pipeline install-plugin --restore`")
    return installation


def install(major_version: int, plugins: Path | None = None, port: int | None = None) -> Installation:
    """Installing again keeps the folder, the port and the token, so that a running MuseScore stays in reach."""
    if port is not None and not 1024 <= port <= 65535:
        raise UsageError(f"port {port} cannot be used; choose one from 1024 to 65535")
    installation = planned_installation(major_version, plugins)
    folder = Path(installation.folder)
    old = installation.connection or Connection(DEFAULT_PORT)
    connection = Connection(port or old.port, old.token)
    # Read first, so that a damaged list stops us before anything is written.
    enabled = _enabled_plugins(enabled_plugins_file()) if major_version == 3 else None
    with uninterrupted():
        if not (installation.backups and installation.is_current and connection == old):
            installation.backups.append(back_up(folder, major_version))
            _store(installation)
            write_plugin(folder, connection)
        if enabled is not None:
            enable(folder, enabled_plugins_file())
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
    if folder.exists():
        shutil.rmtree(folder)
    if backup:
        shutil.move(backup, folder)
    if major_version == 3 and not (folder / MAIN_FILE).exists() and enabled_plugins_file().exists():
        _write_xml(enabled_plugins_file(), _without(folder, _enabled_plugins(enabled_plugins_file())))
    if installation.backups:
        _store(installation)
    else:
        _record(major_version).unlink()
    return folder, bool(backup)


def write_plugin(folder: Path, connection: Connection) -> None:
    for path, content in plugin_files(folder).items():
        write_atomically(path, content)
    connection.write(folder)


def enable(folder: Path, list_file: Path) -> None:
    """Have MuseScore 3 load the plugin at launch. MuseScore 4 asks the person once."""
    root = _without(folder, _enabled_plugins(list_file))
    entry = etree.SubElement(root, "Plugin")
    etree.SubElement(entry, "path").text = (folder / MAIN_FILE).as_posix()
    etree.SubElement(entry, "load").text = "1"
    _write_xml(list_file, root)


def _enabled_plugins(list_file: Path) -> etree._Element:
    if list_file.exists():
        return parse_xml(list_file.read_bytes(), str(list_file))
    return etree.Element("museScore", version="3.01")


def _without(folder: Path, root: etree._Element) -> etree._Element:
    for entry in root.findall("Plugin"):
        if Path(entry.findtext("path", "")) == folder / MAIN_FILE:
            root.remove(entry)
    return root


def _write_xml(path: Path, root: etree._Element) -> None:
    write_atomically(path, etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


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
