"""Listing the input files in order, and telling each one's type from its content."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Literal

from scorewright.core.errors import InputError, UsageError
from scorewright.ingest.sources.limits import MAX_FILE_BYTES, MAX_PAGES

PAGE_SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".webp", ".heic", ".heif", ".hif"}
PAGE_SUFFIXES |= {".avif", ".bmp", ".gif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm"}
ACCEPTED = "PDF, PNG, JPEG, TIFF, WebP or HEIC"

_SCORE_SUFFIXES = {".mscz", ".mscx", ".musicxml", ".mxl"}
# Readers accept a PDF whose header follows this much else, such as a mail gateway's.
_HEAD_BYTES = 1024


class PasswordError(InputError):
    """A password is missing or wrong: unlike damage, something that the user can mend at once."""


def list_inputs(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, with each folder's in natural order, and what else those folders hold."""
    files: list[Path] = []
    ignored: list[Path] = []
    for path in (path.expanduser() for path in paths):
        if path.is_dir():
            entries = sorted((e for e in path.iterdir() if not e.name.startswith(".")), key=natural_order)
            found = [entry for entry in entries if entry.suffix.lower() in PAGE_SUFFIXES and entry.is_file()]
            if not found:
                raise InputError(f"{path} holds no {ACCEPTED} files; folders inside it are not searched")
            files += found
            ignored += sorted(set(entries) - set(found), key=natural_order)
        elif path.is_file():
            files.append(path)
        elif path.exists():
            raise InputError(f"{path} is not a regular file; save the pages to a file first")
        else:
            raise InputError(f"{path} does not exist; check the path (a relative one starts at {Path.cwd()})")
    if not files:
        raise UsageError(f"no input given; name a {ACCEPTED} file, or a folder of them")
    if len(files) > MAX_PAGES:
        raise InputError(f"{paths[0]}: {len(files)} files are over the limit of {MAX_PAGES} pages; prepare it in parts")
    return files, ignored


def natural_order(path: Path) -> tuple[list[tuple[str, int]], str]:
    """Sorts `page2` before `Page10`, and `scan` before `scan (2)`."""
    stem = unicodedata.normalize("NFKC", path.stem).casefold()
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", stem)], path.name


def file_type(path: Path) -> Literal["pdf", "image"]:
    """Refuses a file that plainly holds no pages. Anything else that is not a PDF is left to the image decoder."""
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty (0 bytes); download, copy or scan it again")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{path} is too large: {size / 1e9:.1f} GB, over the limit of {MAX_FILE_BYTES / 1e9:g} GB; split it"
        )
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b"%PDF-" in head:
        return "pdf"
    if path.suffix.lower() in _SCORE_SUFFIXES:
        raise InputError(f"{path} is a score already, not pages; use `import` to make a plan from it")
    if re.search(rb"<(!doctype\s+html|html|head|body)\b", head, re.IGNORECASE):
        what = "a PDF" if path.suffix.lower() == ".pdf" else "a picture"
        raise InputError(f"{path} is a web page, not {what}; open the link in a browser and download the file itself")
    if head.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a ZIP archive or an office document; unpack it, or export it as a PDF")
    return "image"


def portable_name(path: Path) -> str:
    """The file's name, as one that every system can store."""
    name = unicodedata.normalize("NFC", os.fsencode(path.name).decode(errors="replace"))
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)
