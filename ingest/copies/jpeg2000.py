"""A JPEG 2000 picture without its XML, UUID and label boxes, and without comments in its codestream."""

from scorewright.ingest.copies.boxes import box, boxes_in

_SIGNATURE = b"\0\0\0\x0cjP  "
_NEEDED_BOXES = (b"jP  ", b"ftyp", b"rreq", b"jp2h")
_START, _TILE, _TILE_DATA, _COMMENT = b"\xff\x4f", b"\xff\x90", b"\xff\x93", b"\xff\x64"
_END = b"\xff\xd9"


def bare_jpeg2000(data: bytes) -> bytes:
    if not data.startswith(_SIGNATURE):
        return _without_comments(data)
    pieces = []
    for kind, content in boxes_in(data):
        if kind in _NEEDED_BOXES:
            pieces.append(box(kind, content))
        elif kind == b"jp2c":
            pieces.append(box(kind, _without_comments(content)))
            break
    return b"".join(pieces)


def _without_comments(codestream: bytes) -> bytes:
    """A tile's comment is blanked and not cut out, since the tile's length is on record."""
    if not codestream.startswith(_START):
        return codestream
    data, at, tile_end = bytearray(codestream), 2, 0
    while at + 4 <= len(data) and (marker := data[at : at + 2]) != _END:
        end = min(at + 2 + int.from_bytes(data[at + 2 : at + 4]), len(data))
        if marker == _TILE:
            tile_end = at + (int.from_bytes(data[at + 6 : at + 10]) or len(data))
        elif marker == _TILE_DATA:
            end = max(tile_end, at + 2)
        elif marker == _COMMENT and not tile_end:
            del data[at:end]
            continue
        elif marker == _COMMENT:
            data[at + 6 : end] = b" " * (end - at - 6)
        at = end
    return bytes(data[: at + 2] if data[at : at + 2] == _END else data)
