"""PNG and WebP files with only the chunks that make the picture. One that is cut off stays so."""

import struct
import zlib

_PNG_SIGNATURE_BYTES = 8
_PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_PNG_COLOUR_AND_SIZE = (b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"bKGD", b"pHYs")

_WEBP_PICTURE = (b"ICCP", b"ALPH", b"VP8 ", b"VP8L")
_WEBP_HAS_EXIF, _WEBP_HAS_XMP = 0x08, 0x04


def bare_png(data: bytes, exif: bytes) -> bytes:
    """The PNG without its metadata, and with `exif` added if there is any."""
    pieces, at, kind = [data[:_PNG_SIGNATURE_BYTES]], _PNG_SIGNATURE_BYTES, b""
    while at + 8 <= len(data) and kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind in _PNG_PIXELS or kind in _PNG_COLOUR_AND_SIZE:
            pieces.append(data[at : at + size + 12])
        if kind == b"IHDR" and exif:
            pieces.append(struct.pack(">I4s", len(exif), b"eXIf") + exif + zlib.crc32(b"eXIf" + exif).to_bytes(4))
        at += size + 12
    return b"".join(pieces)


def bare_webp(data: bytes, exif: bytes) -> bytes:
    """The still WebP without its metadata, and with `exif` added if there is any."""
    pieces, at, end = [b"WEBP"], 12, min(len(data), 8 + int.from_bytes(data[4:8], "little"))
    while at + 8 <= end:
        kind, size = struct.unpack_from("<4sI", data, at)
        payload = data[at + 8 : at + 8 + size]
        if kind == b"VP8X":
            flags = payload[0] & ~(_WEBP_HAS_EXIF | _WEBP_HAS_XMP) | (_WEBP_HAS_EXIF if exif else 0)
            pieces.append(_riff_chunk(kind, bytes([flags]) + payload[1:10]))
        elif kind in _WEBP_PICTURE:
            pieces.append(_riff_chunk(kind, payload))
        at += 8 + size + size % 2
    if exif:
        pieces.append(_riff_chunk(b"EXIF", exif))
    return _riff_chunk(b"RIFF", b"".join(pieces))


def _riff_chunk(kind: bytes, payload: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(payload)) + payload + bytes(len(payload) % 2)
