import io
import random
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from support.private_files import SECRET, copied, photo_tags, read, segment, small_page, tagged_jpeg

from scorewright.core.errors import InputError

XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">' + SECRET + b"</x:xmpmeta>"
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
pillow_heif.register_heif_opener()


def png(path, image, **options):
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", SECRET.decode())
    text.add(b"prVt", SECRET, after_idat=True)
    image.save(path, pnginfo=text, exif=photo_tags(8), dpi=(300, 150), **options)


def tiff(path, image, **options):
    tags = {270: SECRET.decode(), 315: SECRET.decode(), 700: XMP, 274: 6}
    image.save(path, tiffinfo=tags, dpi=(204, 98), **options)


def tiled_tiff(path, image):
    grey = image.convert("L").crop((0, 0, 64, 32))
    tiles = b"".join(grey.crop((left, 0, left + 32, 32)).tobytes() for left in (0, 32))
    start = 8 + len(tiles)
    values = {256: 64, 257: 32, 258: 8, 259: 1, 262: 1, 322: 32, 323: 32, 324: start, 325: start + 8}
    entries = [struct.pack(">HHII", tag, 4, 2 if tag > 323 else 1, value) for tag, value in values.items()]
    head = b"MM\0*" + struct.pack(">I", start + 16) + tiles + struct.pack(">4I", 8, 1032, 1024, 1024)
    path.write_bytes(head + struct.pack(">H", len(entries)) + b"".join(entries) + bytes(4))


def photo(path, image, **options):
    image.save(path, exif=photo_tags(6).tobytes(), xmp=XMP, icc_profile=PROFILE, **options)


def with_secret_frame(path, image, **options):
    image.save(path, save_all=True, append_images=[Image.new(image.mode, image.size)], **options)


FORMS = {
    "photo.jpg": lambda path, image: path.write_bytes(tagged_jpeg(image, icc_profile=PROFILE)),
    "progressive.jpg": lambda path, image: path.write_bytes(tagged_jpeg(image, progressive=True, dpi=(200, 200))),
    "restarts.jpg": lambda path, image: path.write_bytes(tagged_jpeg(image, restart_marker_blocks=2)),
    "cmyk.jpg": lambda path, image: path.write_bytes(tagged_jpeg(image.convert("CMYK"))),
    "rgb.jpg": lambda path, image: path.write_bytes(tagged_jpeg(image, keep_rgb=True)),
    "turned-by-xmp.jpg": lambda path, image: image.save(path, xmp=b'<a tiff:Orientation="6"/>' + SECRET),
    "two-views.jpg": lambda path, image: with_secret_frame(path, image, format="MPO", comment=SECRET),
    "colour.png": lambda path, image: png(path, image, icc_profile=PROFILE),
    "palette.png": lambda path, image: png(path, image.quantize(8), transparency=0),
    "moving.png": with_secret_frame,
    "lossy.webp": photo,
    "alpha.webp": lambda path, image: photo(path, image.convert("RGBA").rotate(5), lossless=True),
    "moving.webp": lambda path, image: with_secret_frame(path, image, xmp=XMP),
    "plain.tif": lambda path, image: tiff(path, image, icc_profile=PROFILE),
    "big.tif": lambda path, image: tiff(path, image, big_tiff=True),
    "fax.tif": lambda path, image: tiff(path, image.convert("1"), compression="group4"),
    "jpeg.tif": lambda path, image: tiff(path, image, compression="jpeg"),
    "palette.tif": lambda path, image: tiff(path, image.quantize(8), compression="tiff_lzw"),
    "motorola.tif": lambda path, image: tiff(path, Image.fromarray(np.asarray(image)[..., 0].astype(">u2") * 200)),
    "tiled.tif": tiled_tiff,
    "phone.heic": lambda path, image: photo(path, image, thumbnails=[32]),
    "alpha.heic": lambda path, image: photo(path, image.convert("RGBA").rotate(5)),
    "phone.avif": photo,
    "scan.jp2": lambda path, image: image.save(path, comment=SECRET),
    "old.gif": lambda path, image: with_secret_frame(path, image, comment=SECRET),
    "old.bmp": lambda path, image: image.save(path, dpi=(300, 300)),
    "old.pgm": lambda path, image: path.write_bytes(b"P5\n#" + SECRET + b"\n8 8\n65535\n" + image.tobytes()[:128]),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_copy_has_the_same_pixels_and_nothing_else(tmp_path, name):
    FORMS[name](path := tmp_path / name, small_page())
    path.write_bytes(path.read_bytes() + SECRET + bytes(8))
    copy = copied(path)
    assert SECRET not in copy.read_bytes()
    before, after = read(path), read(copy)
    assert np.array_equal(before.image, after.image)
    assert (before.unit, before.dpi) == (after.unit, after.dpi)
    assert after.stated_dpi == pytest.approx(before.stated_dpi or after.stated_dpi)
    with Image.open(io.BytesIO(path.read_bytes())) as old, Image.open(io.BytesIO(copy.read_bytes())) as new:
        if old.format in ("JPEG", "MPO", "JPEG2000", "PNG", "TIFF"):
            assert np.array_equal(old.convert("RGBA"), new.convert("RGBA"))
            assert (old.info.get("icc_profile") or None) == (new.info.get("icc_profile") or None)
        else:
            assert (new.format, new.mode, new.info.get("icc_profile")) == ("TIFF", "L", None)
        assert (getattr(new, "n_frames", 1), new.info.get("thumbnails", [])) == (1, [])
        assert not {271, 34665, 34853} & set(new.getexif())


def test_an_upright_photo_keeps_no_exif_and_no_thumbnail(tmp_path):
    thumbnail = segment(0xE0, b"JFIF\0\1\1\0\0\1\0\1\4\1" + SECRET.ljust(12)[:12])
    data = tagged_jpeg(small_page(), orientation=1)
    (path := tmp_path / "a.jpg").write_bytes(data[:2] + thumbnail + data[20:])
    copy = copied(path).read_bytes()
    assert (b"Exif" in copy, SECRET[:12] in copy, copy.count(b"\xff\xd8")) == (False, False, 1)


@pytest.mark.parametrize("name", ["book.tif", "book.heic"])
def test_frames_that_are_left_out_become_blank_and_the_rest_keep_their_numbers(tmp_path, name):
    first, *others = (small_page(seed) for seed in range(4))
    first.save(path := tmp_path / name, save_all=True, append_images=others)
    copy = copied(path, {1, 3})
    for number in (1, 3):
        assert np.array_equal(read(copy, number).image, read(path, number).image)
    assert (read(copy, 2).image.tolist(), Image.open(copy).n_frames) == ([[255]], 3)


@pytest.mark.parametrize("name", ["photo.jpg", "restarts.jpg", "colour.png", "lossy.webp", "fax.tif", "phone.heic"])
def test_a_copy_of_a_damaged_file_never_reads_as_another_picture(tmp_path, name):
    def outcome(path_of):
        try:
            page = read(path_of())
        except InputError:
            return None
        return page.image.tobytes(), page.damage

    FORMS[name](path := tmp_path / name, small_page())
    whole, dice = path.read_bytes(), random.Random(name)
    sound = outcome(lambda: path)
    for trial in range(20):
        at = dice.randrange(len(whole) // 2, len(whole))
        path.write_bytes(whole[:at] + (dice.randbytes(4) + whole[at + 4 :] if trial % 2 else b""))
        assert outcome(lambda: copied(path)) in (outcome(lambda: path), sound)
