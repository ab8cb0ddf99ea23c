"""A HEIC or AVIF file's main picture in a new file, without EXIF, XMP, thumbnails, depth maps or video."""

import struct
from collections.abc import Iterable

from scorewright.ingest.copies.boxes import Fields, box, boxes_in

# The decoder's settings, and the picture's size, colours, crop and orientation.
_NEEDED_PROPERTIES = (
    *(b"hvcC", b"av1C", b"a1op", b"a1lx", b"lsel"),
    *(b"ispe", b"pasp", b"pixi", b"colr", b"clli", b"mdcv", b"clap", b"irot", b"imir"),
)
_PICTURE_TYPES = (b"hvc1", b"av01", b"grid", b"iden", b"iovl")
_VERSION_0, _VERSION_1 = bytes(4), b"\1\0\0\0"
_ESSENTIAL = 0x8000


def bare_heif(data: bytes) -> bytes | None:
    """The main picture alone, or None if the file's structure is not one of the usual ones."""
    try:
        return _rebuilt(data)
    except (KeyError, IndexError, ValueError, OverflowError, struct.error):
        return None


def _rebuilt(data: bytes) -> bytes | None:
    top = {kind: content for kind, content in boxes_in(data) if kind in (b"ftyp", b"meta")}
    meta = dict(boxes_in(top[b"meta"][4:]))
    types, tiles = _item_types(meta[b"iinf"]), _tiles(meta.get(b"iref", _VERSION_0))
    items = [int.from_bytes(meta[b"pitm"][4:])]
    for item in items:
        items += [tile for tile in dict.fromkeys(tiles.get(item, ())) if tile not in items]
    if any(types[item] not in _PICTURE_TYPES for item in items):
        return None
    contents = _contents(meta[b"iloc"], items, data, meta.get(b"idat", b""))
    entries = [
        box(b"infe", struct.pack(">B2x?HH4sx", 2, item != items[0], item, 0, types[item])) for item in sorted(items)
    ]
    references = [
        box(b"dimg", struct.pack(f">HH{len(tiles[item])}H", item, len(tiles[item]), *tiles[item]))
        for item in items
        if item in tiles
    ]
    tables = [
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", _VERSION_0, items[0].to_bytes(2)),
        box(b"iinf", _VERSION_0, len(items).to_bytes(2), *entries),
        box(b"iref", _VERSION_0, *references) if references else b"",
        _properties(meta[b"iprp"], items),
    ]
    brands = (b"avif", b"mif1", b"miaf") if b"av01" in map(types.get, items) else (b"heic", b"heix", b"mif1")

    def head(data_start: int) -> bytes:
        file_type = box(b"ftyp", brands[0], bytes(4), *brands)
        return file_type + box(b"meta", _VERSION_0, *tables, _locations(contents, data_start))

    return head(len(head(0)) + 8) + box(b"mdat", *contents.values())


def _item_types(table: bytes) -> dict[int, bytes]:
    types = {}
    for _, entry in boxes_in(table[8 if table[0] else 6 :]):
        fields = Fields(entry[4:])
        item, _ = fields.number(4 if entry[0] > 2 else 2), fields.take(2)
        types[item] = fields.take(4)
    return types


def _tiles(table: bytes) -> dict[int, list[int]]:
    """The items from which each derived picture is made."""
    tiles, size = {}, 4 if table[0] else 2
    for kind, entry in boxes_in(table[4:]):
        if kind == b"dimg":
            fields = Fields(entry)
            item = fields.number(size)
            tiles[item] = [fields.number(size) for _ in range(fields.number(2))]
    return tiles


def _contents(table: bytes, items: list[int], file: bytes, inline: bytes) -> dict[int, bytes]:
    version, fields = table[0], Fields(table[4:])
    (offset_size, length_size), (base_size, index_size) = (divmod(fields.number(1), 16) for _ in range(2))
    id_size, room = 4 if version == 2 else 2, len(file)
    contents: dict[int, bytes] = {}
    for _ in range(fields.number(id_size)):
        item, method = fields.number(id_size), fields.number(2) if version else 0
        _, base = fields.take(2), fields.number(base_size)
        for _ in range(fields.number(2)):
            fields.take(index_size if version else 0)
            start, length = base + fields.number(offset_size), fields.number(length_size)
            if item in items:
                extent = (file, inline)[method][start : start + length]
                room -= length
                if not 0 < length == len(extent) or room < 0:
                    raise ValueError("the picture's data is not all there")
                contents[item] = contents.get(item, b"") + extent
    return dict(sorted(contents.items()))


def _locations(contents: dict[int, bytes], start: int) -> bytes:
    entries = []
    for item, content in contents.items():
        entries.append(struct.pack(">HHHHII", item, 0, 0, 1, start, len(content)))
        start += len(content)
    return box(b"iloc", _VERSION_1, b"\x44\0", len(entries).to_bytes(2), *entries)


def _properties(table: bytes, items: list[int]) -> bytes:
    listed = list(boxes_in(dict(boxes_in(table))[b"ipco"]))
    places: dict[int, int] = {}
    entries = []
    for item, links in sorted(_links(content for kind, content in boxes_in(table) if kind == b"ipma").items()):
        if item in items:
            needed = [(flag, index) for flag, index in links if index and listed[index - 1][0] in _NEEDED_PROPERTIES]
            numbers = [flag | places.setdefault(index, len(places) + 1) for flag, index in needed]
            entries.append(struct.pack(f">HB{len(numbers)}H", item, len(numbers), *numbers))
    kept = (box(*listed[index - 1]) for index in places)
    return box(b"iprp", box(b"ipco", *kept), box(b"ipma", b"\0\0\0\1", len(entries).to_bytes(4), *entries))


def _links(tables: Iterable[bytes]) -> dict[int, list[tuple[int, int]]]:
    """For each item, whether each of its properties is essential, and its place in the list, from 1."""
    links = {}
    for table in tables:
        fields, size = Fields(table[4:]), 2 if table[3] & 1 else 1
        for _ in range(fields.number(4)):
            item = fields.number(4 if table[0] else 2)
            pairs = [divmod(fields.number(size), 1 << (8 * size - 1)) for _ in range(fields.number(1))]
            links[item] = [(_ESSENTIAL if is_essential else 0, index) for is_essential, index in pairs]
    return links
