"""Telling a finished output file from an empty or broken one."""

from pathlib import Path

from scorewright.core.archive import SCORE_SUFFIXES, read_score_xml
from scorewright.core.errors import InputError

# How a file of each kind begins, and what its last kilobyte must contain.
_SIGNATURES: dict[str, tuple[tuple[bytes, ...], bytes]] = {
    ".pdf": ((b"%PDF",), b"%%EOF"),
    ".png": ((b"\x89PNG",), b"IEND"),
    ".svg": ((b"<?xml", b"<svg"), b"</svg>"),
    ".mid": ((b"MThd",), b"\xff\x2f\x00"),
    ".midi": ((b"MThd",), b"\xff\x2f\x00"),
    ".wav": ((b"RIFF",), b""),
    ".mp3": ((b"ID3", b"\xff"), b""),
    ".ogg": ((b"OggS",), b""),
    ".flac": ((b"fLaC",), b""),
}
OUTPUT_SUFFIXES = (*SCORE_SUFFIXES, *_SIGNATURES)
PAGED_SUFFIXES = (".png", ".svg")


def fault_in(path: Path) -> str | None:
    """What is wrong with the file, as the end of a sentence, or None."""
    size = path.stat().st_size
    if not size:
        return "is empty"
    if path.suffix in SCORE_SUFFIXES:
        try:
            root = read_score_xml(path)
        except InputError:
            return "is damaged"
        has_bars = root.find("Score/Staff/Measure") is not None or root.find("part/measure") is not None
        return None if has_bars else "has no bars"
    beginnings, ending = _SIGNATURES[path.suffix]
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(0, size - 1024))
        return None if head.startswith(beginnings) and ending in file.read() else "is damaged"
