"""A PNG file with only the chunks that make the picture. One that is cut off stays so."""

import struct
import zlib

_SIGNATURE_BYTES = 8
_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_COLOUR_AND_SIZE = (b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"bKGD", b"pHYs")


def bare_png(data: bytes, exif: bytes) -> bytes:
    """The PNG without its metadata, and with `exif` added if there is any."""
    pieces, at, kind = [data[:_SIGNATURE_BYTES]], _SIGNATURE_BYTES, b""
    while at + 8 <= len(data) and kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind in _PIXELS or kind in _COLOUR_AND_SIZE:
            pieces.append(data[at : at + size + 12])
        if kind == b"IHDR" and exif:
            pieces.append(struct.pack(">I4s", len(exif), b"eXIf") + exif + zlib.crc32(b"eXIf" + exif).to_bytes(4))
        at += size + 12
    return b"".join(pieces)
