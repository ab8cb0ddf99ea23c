"""A TIFF's chosen frames in a new file, with only the tags that describe their pixels. Strips are copied as stored."""

import io
import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, TiffTags
from PIL import TiffImagePlugin as Tiff

from scorewright.ingest.copies.jpeg import bare_jpeg

_NEEDED_TAGS = (
    *(Tiff.IMAGEWIDTH, Tiff.IMAGELENGTH, Tiff.ROWSPERSTRIP, Tiff.TILEWIDTH, Tiff.TILELENGTH),
    *(Tiff.BITSPERSAMPLE, Tiff.SAMPLESPERPIXEL, Tiff.SAMPLEFORMAT, Tiff.EXTRASAMPLES, Tiff.PLANAR_CONFIGURATION),
    *(Tiff.COMPRESSION, Tiff.PREDICTOR, Tiff.FILLORDER, Tiff.JPEGTABLES),
    # The options of fax compression.
    *(292, 293),
    *(Tiff.X_RESOLUTION, Tiff.Y_RESOLUTION, Tiff.RESOLUTION_UNIT),
    *(Tiff.PHOTOMETRIC_INTERPRETATION, Tiff.COLORMAP, Tiff.ICCPROFILE, Tiff.YCBCRSUBSAMPLING, Tiff.REFERENCEBLACKWHITE),
    # The white point, the primaries, the set of inks, and YCbCr's coefficients and positioning.
    *(318, 319, 332, 529, 531),
)
_UNCOMPRESSED, _OLD_JPEG, _JPEG = 1, 6, 7
_PAST_THE_END = 2**31 - 1


@dataclass
class Frame:
    file: BinaryIO
    tags: Tiff.ImageFileDirectory_v2
    # The offset and length of each strip or tile.
    strips: list[tuple[int, int]]


def stored_frame(file: BinaryIO, image: Tiff.TiffImageFile) -> Frame | None:
    """The current frame. None if its tags do not say plainly where its pixels lie."""
    old, tags = image.tag_v2, Tiff.ImageFileDirectory_v2(prefix=image.tag_v2.prefix)
    offsets, lengths = (old.get(tag, ()) for tag in _strip_tags(old))
    compression = old.get(Tiff.COMPRESSION, _UNCOMPRESSED)
    if compression == _OLD_JPEG or not offsets or len(offsets) != len(lengths) or not all(lengths):
        return None
    least_bits = image.width * image.height * sum(old.get(Tiff.BITSPERSAMPLE, (1,)))
    if compression == _UNCOMPRESSED and 8 * sum(lengths) < least_bits:
        return None
    for tag in _NEEDED_TAGS:
        if tag in old:
            tags.tagtype[tag] = TiffTags.LONG if old.tagtype[tag] == TiffTags.LONG8 else old.tagtype[tag]
            tags[tag] = bare_jpeg(old[tag]) if tag == Tiff.JPEGTABLES else old[tag]
    if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in range(2, 9):
        tags[ExifTags.Base.Orientation] = orientation
    return Frame(file, tags, list(zip(offsets, lengths, strict=True)))


def damaged_frame() -> Frame:
    """An undecodable frame, to stand for a page that could not be decoded."""
    return replace(_blank_frame(Tiff.II), file=io.BytesIO())


def write_tiff(frames: Iterable[Frame | None], path: Path, prefix: bytes = Tiff.II) -> None:
    """A blank pixel holds the place of each frame that is None. `prefix` is the frames' byte order."""
    order = "<" if prefix == Tiff.II else ">"
    with path.open("wb") as target:
        target.write(prefix + struct.pack(f"{order}HI", 42, 0))
        link = 4
        for frame in frames:
            start = target.seek(0, os.SEEK_END)
            tag_count = _write_frame(frame or _blank_frame(prefix), target)
            target.seek(link)
            target.write(struct.pack(f"{order}I", start))
            link = start + 2 + 12 * tag_count


def _write_frame(frame: Frame, target: BinaryIO) -> int:
    """The directory, then the strips. Returns the number of tags."""
    start = target.tell()
    target.write(_directory(frame.tags, [(0, 1)] * len(frame.strips), start))
    data_start = target.tell()
    strips = _copy_strips(frame, target)
    target.write(bytes(target.tell() % 2))
    # Pillow counts the offsets of strips, though not of tiles, from the directory's end.
    if Tiff.STRIPOFFSETS in frame.tags:
        strips = [(offset - data_start, length) for offset, length in strips]
    target.seek(start)
    target.write(_directory(frame.tags, strips, start))
    return len(frame.tags)


def _blank_frame(prefix: bytes) -> Frame:
    tags = Tiff.ImageFileDirectory_v2(prefix=prefix)
    tags.update({Tiff.IMAGEWIDTH: 1, Tiff.IMAGELENGTH: 1, Tiff.BITSPERSAMPLE: 8, Tiff.PHOTOMETRIC_INTERPRETATION: 0})
    return Frame(io.BytesIO(b"\0"), tags, [(0, 1)])


def _strip_tags(tags: Tiff.ImageFileDirectory_v2) -> tuple[int, int]:
    if Tiff.TILEWIDTH in tags and Tiff.STRIPOFFSETS not in tags:
        return Tiff.TILEOFFSETS, Tiff.TILEBYTECOUNTS
    return Tiff.STRIPOFFSETS, Tiff.STRIPBYTECOUNTS


def _copy_strips(frame: Frame, target: BinaryIO) -> list[tuple[int, int]]:
    places: dict[tuple[int, int], tuple[int, int]] = {}
    size = room = frame.file.seek(0, os.SEEK_END)
    for offset, length in dict.fromkeys(frame.strips):
        room -= length
        if offset + length > size or room < 0:
            # What the file lacks, the copy lacks.
            places[offset, length] = _PAST_THE_END, min(length, _PAST_THE_END)
            continue
        frame.file.seek(offset)
        strip = frame.file.read(length)
        if frame.tags.get(Tiff.COMPRESSION) == _JPEG:
            strip = bare_jpeg(strip)
        places[offset, length] = target.tell(), target.write(strip)
    return [places[strip] for strip in frame.strips]


def _directory(tags: Tiff.ImageFileDirectory_v2, strips: list[tuple[int, int]], start: int) -> bytes:
    offsets_tag, lengths_tag = _strip_tags(tags)
    offsets, lengths = zip(*strips, strict=True)
    tags.tagtype[offsets_tag] = tags.tagtype[lengths_tag] = TiffTags.LONG
    tags[offsets_tag], tags[lengths_tag] = offsets, lengths
    return tags.tobytes(start)
