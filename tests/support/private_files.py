"""Page files that carry what their owner would not pass on, and their copies."""

import io

import numpy as np
import pymupdf
from PIL import Image

from scorewright.ingest.preparing.decode import copy_source, inspect_source, read_source_page

SECRET = b"SecretOfTheOwner"


def small_page(seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (16, 24, 3), np.uint8)).resize((96, 64))


def photo_tags(orientation):
    tags = Image.Exif()
    tags.update({274: orientation, 271: SECRET.decode(), 282: 300.0, 283: 300.0, 296: 2})
    tags[34853] = {1: "N", 2: (48.0, 12.0, 30.0), 27: SECRET}
    return tags


def segment(marker, payload):
    return bytes([0xFF, marker]) + (len(payload) + 2).to_bytes(2) + payload


def tagged_jpeg(image, orientation=6, **options):
    """With EXIF, GPS, XMP and a comment before the pixels, and IPTC after them."""
    image.save(file := io.BytesIO(), "JPEG", exif=photo_tags(orientation), xmp=SECRET, comment=SECRET, **options)
    return file.getvalue()[:-2] + segment(0xED, b"Photoshop 3.0\0" + SECRET) + b"\xff\xd9"


def copied(path, numbers=frozenset({1}), password=None):
    copy_source(path, inspect_source(path, password), numbers, password, target := path.with_stem("copy"))
    return target


def read(path, number=1, password=None):
    return read_source_page(path, inspect_source(path, password), number, password)


def everything_in(path, password=None):
    """The file's bytes, and for a PDF every object and stream as well, decoded."""
    pieces = [path.read_bytes()]
    if pieces[0].startswith(b"%PDF"):
        document = pymupdf.open(path)
        document.authenticate(password or "")
        for number in range(1, document.xref_length()):
            pieces.append(document.xref_object(number).encode(errors="replace"))
            if document.xref_is_stream(number):
                pieces += [document.xref_stream_raw(number), document.xref_stream(number) or b""]
    return b"\n".join(pieces)
