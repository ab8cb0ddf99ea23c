"""Decoding picture files of any pixel format to grey, as a viewer shows them."""

import math
import os
import struct
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from scorewright.core.errors import InputError
from scorewright.ingest.sources.files import ACCEPTED
from scorewright.ingest.sources.limits import check_pixels
from scorewright.ingest.sources.source_page import SourcePage

# Larger pictures are averaged down as they are read. A3 at 600 dpi stays whole.
MAX_KEPT_PIXELS = 72_000_000
# Pixels further from square than this are stretched.
SQUARE_TOLERANCE = 0.05

# Pillow would also hand PostScript to an outside program, and guess at formats that have no signature.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "PPM", "AVIF")
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError, struct.error)
_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"II*\0", b"MM\0*", b"RIFF", b"GIF8")
_TIFF_SUBFILE_TYPE, _TIFF_THUMBNAIL = 254, 1
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)


def count_pages(path: Path, name: str) -> int:
    with opened(path, name) as image:
        check_pixels(name, *image.size)
        return len(page_frames(image))


def read_page(path: Path, name: str, number: int) -> SourcePage:
    with opened(path, name) as image:
        image.seek(page_frames(image)[number - 1])
        check_pixels(name, *image.size)
        return _decode(image)


def _load_tiff(image: Image.Image) -> str | None:
    """libtiff decodes on past a broken strip of a fax, and says so only on standard error."""
    with tempfile.TemporaryFile() as log:
        usual = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            image.load()
        finally:
            os.dup2(usual, 2)
            os.close(usual)
        log.seek(0)
        return "some rows could not be decoded" if b"Decode" in log.read() else None


@contextmanager
def opened(path: Path, name: str) -> Iterator[Image.Image]:
    # Pillow's own guard is lower than our limit and does not say what to do.
    Image.MAX_IMAGE_PIXELS = None
    formats: tuple[str, ...] = _FORMATS
    with path.open("rb") as file:
        head = file.read(12)
    if boxed := head[4:8] == b"ftyp":
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("AVIF", "HEIF")
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory and scrambles one that is stored sideways.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file, Image.open(file, "r", formats) as image:
            yield image
    except DECODER_ERRORS as error:
        if isinstance(error, UnidentifiedImageError) and not (boxed or head.startswith(_SIGNATURES)):
            raise InputError(f"{name} is not a {ACCEPTED} file; save or export the pages as one of these") from error
        raise InputError(f"{name} is damaged or incomplete; download, copy or scan it again") from error


def page_frames(image: Image.Image) -> list[int]:
    """Only TIFF and HEIF frames are pages. Those of other formats are previews, depth maps or animation."""
    if image.format not in ("TIFF", "HEIF"):
        return [0]
    frames = []
    for frame in range(getattr(image, "n_frames", 1)):
        image.seek(frame)
        if not getattr(image, "tag_v2", {}).get(_TIFF_SUBFILE_TYPE, 0) & _TIFF_THUMBNAIL:
            frames.append(frame)
    return frames or [0]


def shown_dpi(image: Image.Image) -> tuple[float, float]:
    """The resolution across and down the upright picture; 0 where the file does not say."""
    across, down = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
    is_sideways = image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
    return (down, across) if is_sideways else (across, down)


def _decode(image: Image.Image) -> SourcePage:
    steps = []
    dpi_across, dpi_down = shown_dpi(image)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    long_side = max(image.size)
    reduction = math.ceil(math.sqrt(image.width * image.height / MAX_KEPT_PIXELS))
    image.draft("L", (image.width // reduction, image.height // reduction))
    damage = _load_tiff(image) if image.format == "TIFF" else None
    ImageOps.exif_transpose(image, in_place=True)
    if orientation in range(2, 9):
        steps.append("turned as its EXIF tag says")
    gray = as_gray(image)
    if gray.width * gray.height > MAX_KEPT_PIXELS:
        gray = gray.reduce(reduction)
    across = down = long_side / max(gray.size)
    if dpi_across > 0 and dpi_down > 0 and SQUARE_TOLERANCE < abs(math.log(dpi_across / dpi_down)) < math.log(5):
        finer = max(dpi_across, dpi_down)
        size = round(gray.width * finer / dpi_across), round(gray.height * finer / dpi_down)
        check_pixels("the page with square pixels", *size)
        across, down = across * gray.width / size[0], down * gray.height / size[1]
        gray = gray.resize(size, Image.Resampling.BILINEAR)
        steps.append("stretched to square pixels")
    return SourcePage(
        np.asarray(gray),
        (across, down),
        stated_dpi=dpi_across / across or None,
        stretch=max(across, down) / min(across, down),
        steps=steps,
        damage=damage,
    )


def as_gray(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip at 255. Scanners also put 10 or 12 bits in 16, so the lightest value stands for white.
        values = np.asarray(image) if image.mode.startswith("I;16") else np.nan_to_num(np.asarray(image)).clip(0)
        factor = np.float32(255 / (float(values.max()) or 1))
        scaled = np.empty(values.shape, np.uint8)
        return Image.fromarray(np.multiply(values, factor, out=scaled, casting="unsafe"))
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    ink, alpha = (image if image.mode in ("LA", "RGBA") else image.convert("RGBA")).convert("LA").split()
    if alpha.getextrema() != (255, 255) and _is_light_ink(ink, alpha):
        ink = ImageOps.invert(ink)
    return Image.composite(ink, Image.new("L", image.size, 255), alpha)


def _is_light_ink(ink: Image.Image, alpha: Image.Image) -> bool:
    """Exports for dark backgrounds are white notes on nothing, which would vanish on white."""
    shown = ink.histogram(alpha.point(lambda value: 255 if value > 127 else 0))
    return sum(shown) < ink.width * ink.height / 2 and sum(shown[:200]) < sum(shown) / 200
