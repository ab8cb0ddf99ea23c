"""The plugin's installer, behind the gate.

What `force` replaces is kept in a backup of the whole folder: MuseScore would take a copy within it for a plugin.
"""

from pathlib import Path

from scorewright.core.progress import uninterrupted
from scorewright.core.storage.files import HIDDEN_FOLDER
from scorewright.editor.edits.gate import ForeignFileError, is_ours, write_outputs
from scorewright.plugin import connection, install


def install_plugin(major_version: int, plugins: Path | None, *, force: bool) -> tuple[Path, str]:
    """The plugin's folder, and where somebody's files are kept if any were replaced."""
    folder = Path(install.planned_installation(major_version, plugins).folder)
    files = install.plugin_files(folder)
    foreign = _foreign(folder, list(files), force=force)
    with uninterrupted():
        installation = install.install(major_version, plugins)
        # The files have these bytes by now, so this only enters them in the ledger.
        write_outputs(files)
    return folder, installation.backups[-1] if foreign else ""


def restore_plugin(major_version: int, *, force: bool) -> tuple[Path, bool, str]:
    """The plugin's folder, whether an earlier copy is back, and where somebody's files are kept if any were removed."""
    folder = Path(install.planned_installation(major_version).folder)
    present = [path for path in folder.rglob("*") if HIDDEN_FOLDER not in path.relative_to(folder).parts]
    installation = install.installation_for(major_version)
    backup = installation.backups[-1] if installation and installation.backups else ""
    # What the backup has too comes back as it is.
    lost = [path for path in present if path.name != connection.FILE_NAME and not _is_in(backup, path, folder)]
    foreign = _foreign(folder, lost, force=force) if installation else []
    with uninterrupted():
        kept = install.back_up(folder, major_version) if foreign else ""
        return *install.restore(major_version), kept


def _is_in(backup: str, path: Path, folder: Path) -> bool:
    copy = Path(backup, path.relative_to(folder))
    return bool(backup) and copy.is_file() and path.is_file() and copy.read_bytes() == path.read_bytes()


def _foreign(folder: Path, paths: list[Path], *, force: bool) -> list[Path]:
    ours = install.plugin_files(folder)
    foreign = [path for path in paths if path.is_file() and path.read_bytes() != ours.get(path) and not is_ours(path)]
    if foreign and not force:
        raise ForeignFileError(
            f"{folder}: holds files that may be somebody's work, so nothing was changed; "
            "move them away, or add --force, which keeps a copy of the folder",
            [str(path) for path in foreign],
            paths=foreign,
        )
    return foreign
