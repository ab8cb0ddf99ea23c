"""A JPEG 2000 picture without its XML, UUID and label boxes, and without comments in its codestream."""

_SIGNATURE = b"\0\0\0\x0cjP  "
_CODESTREAM = b"jp2c"
_NEEDED_BOXES = (b"jP  ", b"ftyp", b"rreq", b"jp2h", _CODESTREAM)
_START, _TILE, _TILE_DATA, _COMMENT = b"\xff\x4f", b"\xff\x90", b"\xff\x93", b"\xff\x64"
_END = b"\xff\xd9"


def bare_jpeg2000(data: bytes) -> bytes:
    if not data.startswith(_SIGNATURE):
        return _without_comments(data)
    pieces, at, kind = [], 0, b""
    while at + 8 <= len(data) and kind != _CODESTREAM:
        size, kind, header = int.from_bytes(data[at : at + 4]) or len(data) - at, data[at + 4 : at + 8], 8
        if size == 1:
            size, header = int.from_bytes(data[at + 8 : at + 16]), 16
        if size < header:
            break
        if kind in _NEEDED_BOXES:
            content = data[at + header : at + size]
            content = _without_comments(content) if kind == _CODESTREAM else content
            pieces += [(8 + len(content)).to_bytes(4), kind, content]
        at += size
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
