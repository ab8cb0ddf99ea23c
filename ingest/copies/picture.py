"""Copying a picture file: its compressed pixels where they can be extracted, and otherwise its decoded ones."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from scorewright.core.errors import InputError
from scorewright.ingest.copies import jpeg
from scorewright.ingest.copies.jpeg2000 import bare_jpeg2000
from scorewright.ingest.copies.png import bare_png
from scorewright.ingest.copies.tiff import Frame, damaged_frame, stored_frame, write_tiff
from scorewright.ingest.sources.limits import check_pixels
from scorewright.ingest.sources.raster import DECODER_ERRORS, as_gray, opened, page_frames, shown_dpi

_EXIF_HEADER = b"Exif\0\0"
_NO_UNIT, _INCH = 1, 2
_TEXT_CHUNKS = (b"eXIf", b"tEXt", b"zTXt", b"iTXt")


def copy_picture(path: Path, name: str, numbers: Collection[int], target: Path) -> None:
    with opened(path, name) as image:
        frames = page_frames(image)[: max(numbers)]
        chosen = [frame if number in numbers else None for number, frame in enumerate(frames, 1)]
        if not isinstance(image, TiffImageFile) and (bare := _bare(image, path.read_bytes())):
            target.write_bytes(bare)
            return
        with path.open("rb") as file:
            if isinstance(image, TiffImageFile) and (stored := _stored_frames(file, image, chosen)):
                write_tiff(stored, target, image.tag_v2.prefix)
            else:
                write_tiff((None if index is None else _decoded_frame(image, name, index) for index in chosen), target)


def _bare(image: Image.Image, data: bytes) -> bytes | None:
    if isinstance(image, JpegImageFile):
        return _bare_jpeg(image, data)
    if image.format == "PNG":
        # Pillow decodes a whole PNG to look for its orientation.
        exif = _orientation(image) if any(kind in data for kind in _TEXT_CHUNKS) else None
        return bare_png(data, exif.tobytes().removeprefix(_EXIF_HEADER) if exif else b"")
    return bare_jpeg2000(data) if image.format == "JPEG2000" else None


def _bare_jpeg(image: JpegImageFile, data: bytes) -> bytes:
    bare, exif = jpeg.bare_jpeg(data), _orientation(image)
    if "dpi" in image.info and image.info.get("jfif_unit") not in (1, 2):
        # The resolution came from the EXIF block.
        dpi = float(image.info["dpi"][0])
        is_ycbcr = "adobe" not in image.info and image.layer[0][0] != ord("R")
        if is_ycbcr and dpi.is_integer() and 0 < dpi < 2**16:
            bare = jpeg.with_resolution(bare, int(dpi), int(dpi))
        elif dpi > 0:
            exif.update({ExifTags.Base.XResolution: dpi, ExifTags.Base.YResolution: dpi})
            exif[ExifTags.Base.ResolutionUnit] = _INCH
    return jpeg.with_exif(bare, exif.tobytes()) if exif else bare


def _orientation(image: Image.Image) -> Image.Exif:
    """New tags that say only which way up the picture is; none if it is stored upright."""
    exif = Image.Exif()
    if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) in range(2, 9):
        exif[ExifTags.Base.Orientation] = int(orientation)
    return exif


def _stored_frames(file: BinaryIO, image: TiffImageFile, chosen: list[int | None]) -> list[Frame | None] | None:
    frames: list[Frame | None] = []
    for index in chosen:
        if index is None:
            frames.append(None)
            continue
        image.seek(index)
        if not (frame := stored_frame(file, image)):
            return None
        frames.append(frame)
    return frames


def _decoded_frame(image: Image.Image, name: str, index: int) -> Frame:
    """The frame in the greys in which it is read, which take less than half the time and room of its colours."""
    try:
        image.seek(index)
        check_pixels(name, *image.size)
        dpi, pixels = shown_dpi(image), as_gray(ImageOps.exif_transpose(image))
    except (*DECODER_ERRORS, InputError):
        return damaged_frame()
    pixels.info, file = {}, io.BytesIO()
    size: dict[str, object] = {"dpi": dpi} if min(dpi) > 0 else {"resolution_unit": _NO_UNIT}
    pixels.save(file, "TIFF", compression="tiff_adobe_deflate", **size)
    file.seek(0)
    frame = stored_frame(file, TiffImageFile(file))
    assert frame
    return frame
