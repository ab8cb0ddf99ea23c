"""The nested boxes of which HEIF and JPEG 2000 files are made."""

from collections.abc import Iterator


class Fields:
    """Big-endian numbers, read one after another."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise ValueError("a box is cut off")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))


def boxes_in(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each box's type and content. The last may be cut off."""
    at = 0
    while at + 8 <= len(data):
        size, header = int.from_bytes(data[at : at + 4]) or len(data) - at, 8
        if size == 1:
            size, header = int.from_bytes(data[at + 8 : at + 16]), 16
        if size < header:
            return
        yield data[at + 4 : at + 8], data[at + header : at + size]
        at += size


def box(kind: bytes, *pieces: bytes) -> bytes:
    return b"".join([(8 + sum(map(len, pieces))).to_bytes(4), kind, *pieces])
