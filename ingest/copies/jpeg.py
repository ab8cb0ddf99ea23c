"""Stripping a JPEG's metadata. The compressed pixels are copied, so nothing is lost."""

import re
import struct

SOI = b"\xff\xd8"

_EOI, _SOS, _APP0, _APP1, _APP2, _APP14 = 0xD9, 0xDA, 0xE0, 0xE1, 0xE2, 0xEE
# Restart markers are part of the compressed pixels.
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_JFIF_BYTES, _ADOBE_BYTES = 12, 12


def bare_jpeg(data: bytes) -> bytes:
    return split_jpeg(data)[0]


def split_jpeg(data: bytes, start: int = 0) -> tuple[bytes, int]:
    """The bare JPEG that begins at `start`, and where it ended. One that is cut off or garbled stays so."""
    if (first := data.find(SOI, start)) < 0:
        return data[start:], len(data)
    pieces, at, in_scan = [SOI], first + 2, False
    while found := _MARKER.search(data, at):
        if in_scan:
            pieces.append(data[at : found.start()])
        marker = found[0][1]
        # Phones append previews, depth maps and videos.
        if marker == _EOI or found[0] == SOI:
            return b"".join([*pieces, bytes([0xFF, _EOI])]), found.end()
        end = found.end() + max(int.from_bytes(data[found.end() : found.end() + 2]), 2)
        if in_scan and marker != _SOS and data[end : end + 1] != b"\xff":
            # Garbled pixels, which only look like a marker.
            pieces.append(found[0])
            at = found.end()
            continue
        if marker < _APP0:
            pieces.append(data[found.start() : end])
        elif payload := _needed(marker, data[found.end() + 2 : end]):
            pieces.append(_segment(marker, payload))
        at, in_scan = end, in_scan or marker == _SOS
    return b"".join([*pieces, data[at:] if in_scan else b""]), len(data)


def with_resolution(jpeg: bytes, across: int, down: int) -> bytes:
    """Only for a grey or YCbCr picture, since decoders take this header to say that it is one."""
    header = _segment(_APP0, b"JFIF\0" + struct.pack(">BBBHHBB", 1, 1, 1, across, down, 0, 0))
    return SOI + header + jpeg[_after_jfif(jpeg) :]


def with_exif(jpeg: bytes, exif: bytes) -> bytes:
    at = _after_jfif(jpeg)
    return jpeg[:at] + _segment(_APP1, exif) + jpeg[at:]


def _needed(marker: int, payload: bytes) -> bytes:
    """What a decoder needs of an application's segment: the resolution and the colours."""
    if marker == _APP0 and payload.startswith(b"JFIF\0"):
        # The last two bytes are the thumbnail's size.
        return payload[:_JFIF_BYTES] + bytes(2)
    if marker == _APP2 and payload.startswith(b"ICC_PROFILE\0"):
        return payload
    if marker == _APP14 and payload.startswith(b"Adobe"):
        return payload[:_ADOBE_BYTES]
    return b""


def _after_jfif(jpeg: bytes) -> int:
    return 4 + int.from_bytes(jpeg[4:6]) if jpeg[2:4] == bytes([0xFF, _APP0]) else 2


def _segment(marker: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload
