"""Taking this machine's paths out of what Audiveris wrote, since a working directory may be passed on."""

import os
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

from scorewright.core.errors import InputError
from scorewright.core.storage.archive import pack_archive, read_archive
from scorewright.core.storage.files import write_atomically


def remove_private_paths(folder: Path, workdir: Path) -> None:
    """Paths in the working directory become relative to it, and others in the home folder start with ~."""
    prefixes = [(workdir.absolute(), ""), (workdir.resolve(), ""), (Path.home(), f"~{os.sep}")]
    replacements = [
        (os.fsencode(spelling), short.encode())
        for prefix, short in sorted(prefixes, key=lambda pair: (pair[1], -len(str(pair[0]))))
        if prefix.name
        for spelling in _spellings(f"{prefix}{os.sep}")
    ]

    def without_paths(text: bytes) -> bytes:
        for long, short in replacements:
            text = text.replace(long, short)
        return text

    for path in list(folder.rglob("*")):
        if path.suffix in (".log", ".xml"):
            write_atomically(path, without_paths(path.read_bytes()))
        elif path.suffix in (".omr", ".mxl"):
            # A damaged archive is reported when it is read.
            with suppress(InputError):
                members = read_archive(path)
                members |= {name: without_paths(content) for name, content in members.items() if name.endswith("xml")}
                write_atomically(path, pack_archive(members))


def _spellings(text: str) -> list[str]:
    """The ways that a path is spelled in a log, in XML text and in an XML attribute."""
    return [text, escape(text), escape(text, {'"': "&quot;"})]
