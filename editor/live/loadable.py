"""Making sure that MuseScore loads a file without asking about it in a dialog."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.shell import shell_command
from scorewright.core.storage.files import scratch_folder, write_atomically
from scorewright.editor.live.snapshot import Snapshot
from scorewright.editor.mscx.file import format_version, load_file
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.musescore.program import MuseScore


def check_opens(path: Path, file_format: str, version: str) -> None:
    program = major, minor = _numbers(version)
    file_major, file_minor = _numbers(file_format)
    # Format 3.02 came with 3.6, and 4.20 with 4.2.
    needed = (3, 6 if file_minor >= 2 else 0) if file_major == 3 else (file_major, file_minor // 10)
    if needed > program:
        raise UsageError(
            f"{path}: has format {file_format}, which is too new for MuseScore {version}; "
            "name a newer one in --musescore, or edit the file without opening it"
        )
    if major >= 4 and path.suffix.lower() == ".mscx":
        command = shell_command("pipeline", "convert", path, "-o", path.with_suffix(".mscz"))
        raise UsageError(
            f"{path}: MuseScore {major}.{minor} saves an MSCX as many files, over others in its folder; "
            f"run `{command}`, and open that"
        )


@contextmanager
def loadable(path: Path, version: str, command: Sequence[str] = ()) -> Iterator[None]:
    """MuseScore 4 takes a file of format 3 for an unsaved import. So the file has format 4 for the block alone."""
    root = load_file(path).root
    check_opens(path, root.get("version", ""), version)
    if _numbers(version)[0] < 4 or format_version(root) >= 4:
        yield
        return
    original = Snapshot(path)
    program = MuseScore(tuple(command)) if command else find_musescore()
    kept = original.keep_aside()
    with scratch_folder(kept.parent) as scratch:
        (converted,) = program.convert(path, scratch / path.name)
        if format_version(load_file(converted).root) < 4:
            raise UsageError(f"{path}: has format 3; name the editor's MuseScore in SCOREWRIGHT_MUSESCORE")
        write_atomically(path, content := converted.read_bytes())
    try:
        yield
    finally:
        # Otherwise a person's edit has been saved there meanwhile.
        if path.read_bytes() == content:
            original.put_back()
            kept.unlink()


def _numbers(version: str) -> tuple[int, int]:
    major, minor, *_ = [*version.split("."), "0"]
    return int(major), int(minor)
