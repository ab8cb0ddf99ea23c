import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pymupdf
import pytest
from PIL import Image
from support.page_files import WALTZ, book, first_system, save, scan_pdf

from scorewright.core.errors import InputError
from scorewright.ingest.preparing.decode import inspect_source, read_source_page
from scorewright.ingest.sources.files import PasswordError


def read(path, number=1, password=None):
    return read_source_page(path, inspect_source(path, password), number, password)


def assert_shows(source, page):
    assert source.image.shape[1] / len(source.image) == pytest.approx(page.shape[1] / len(page), rel=0.01)
    got, wanted = (cv2.resize(image, (240, 100), interpolation=cv2.INTER_AREA) for image in (source.image, page))
    assert np.corrcoef(got.ravel(), wanted.ravel())[0, 1] > 0.95
    assert np.median(got) > 245


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


def ink_on_alpha(page, grey):
    return np.dstack([np.full_like(page, grey)] * 3 + [255 - page])


FORMS = {
    "exif.jpg": lambda path, page: save(path, np.rot90(page), exif=exif(6)),
    "exif.tif": lambda path, page: save(path, np.rot90(page, -1), exif=exif(8)),
    "exif.webp": lambda path, page: save(path, np.rot90(page, 2), exif=exif(3)),
    "black-on-alpha.png": lambda path, page: save(path, ink_on_alpha(page, 0)),
    "white-on-alpha.png": lambda path, page: save(path, ink_on_alpha(page, 255)),
    "16-bit.png": lambda path, page: save(path, page.astype(np.uint16) * 220 + 4000),
    "12-bit.tif": lambda path, page: save(path, page.astype(np.uint16) * 16),
    "float.tif": lambda path, page: save(path, page.astype(np.float32) / 255),
    "cmyk.jpg": lambda path, page: Image.fromarray(page).convert("CMYK").save(path),
    "palette.gif": lambda path, page: Image.fromarray(page).convert("RGB").quantize(16).save(path),
    "group4.tif": lambda path, page: Image.fromarray(page).convert("1").save(path, compression="group4"),
    "fax.tif": lambda path, page: save(path, cv2.resize(page, None, fx=1, fy=0.5), dpi=(204, 102)),
    "really-a-jpeg.png": lambda path, page: save(path, page, format="JPEG"),
    "really-a-png.pdf": lambda path, page: save(path, page, format="PNG"),
    "phone.heic": lambda path, page: pillow_heif.from_pillow(Image.fromarray(page[::2, ::2])).save(path),
    "scan.pdf": lambda path, page: scan_pdf(path, [page]),
    "drawn.pdf": lambda path, _: book(path, "m"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_shows_the_same_page(tmp_path, name):
    page = cv2.GaussianBlur(first_system(), (0, 0), 1)
    FORMS[name](tmp_path / name, page)
    assert_shows(read(tmp_path / name), page)


def test_the_frames_of_a_tiff_are_pages(tmp_path):
    frames = [Image.new("L", (40, 50), 255), Image.fromarray(first_system())]
    frames[0].save(path := tmp_path / "two.tif", save_all=True, append_images=frames[1:])
    assert inspect_source(path, None).page_count == 2
    assert_shows(read(path, 2), first_system())


def test_a_scan_placed_at_72_dpi_keeps_its_pixels_and_claims_no_size(tmp_path):
    source = read(scan_pdf(tmp_path / "poster.pdf", [first_system()], points_a_pixel=1))
    assert source.image.shape == first_system().shape
    assert source.dpi is None


def test_a_pdf_is_turned_and_cropped_as_a_viewer_shows_it(tmp_path):
    document = pymupdf.open(WALTZ)
    page = document[0]
    page.set_cropbox(pymupdf.Rect(0, 0, page.rect.width, 0.28 * page.rect.height))
    page.set_rotation(90)
    document.save(path := tmp_path / "turned.pdf")
    assert_shows(read(path), np.rot90(first_system(), -1))


def test_music_over_a_coarse_backdrop_is_drawn_sharp(tmp_path):
    document = pymupdf.open(WALTZ)
    paper = cv2.imencode(".png", np.full((140, 100), 240, np.uint8))[1].tobytes()
    document[0].insert_image(document[0].rect, stream=paper, overlay=False)
    document.save(path := tmp_path / "parchment.pdf")
    assert read(path).dpi == pytest.approx(300)


def test_passwords(tmp_path):
    locked = book(tmp_path / "locked.pdf", "m", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="été", owner_pw="o")
    with pytest.raises(PasswordError, match="needs a password"):
        read(locked)
    with pytest.raises(PasswordError, match="does not open with that password"):
        read(locked, password="hiver")
    assert_shows(read(locked, password="été"), first_system())
    restricted = book(tmp_path / "restricted.pdf", "m", encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="o")
    assert_shows(read(restricted), first_system())


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("name", ["exif.jpg", "16-bit.png", "group4.tif", "exif.webp", "drawn.pdf", "scan.pdf"])
def test_a_cut_off_file_is_never_read_in_part(tmp_path, name, share):
    FORMS[name](path := tmp_path / name, first_system())
    path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name} is damaged or incomplete"):
        read(path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    data = bytearray(save(path := tmp_path / "huge.png", np.zeros((4, 4), np.uint8)).read_bytes())
    data[16:24] = struct.pack(">II", 60000, 60000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(InputError, match="60000 x 60000 pixels, over the limit"):
        inspect_source(path, None)


def test_garbled_rows_of_a_fax_are_reported(tmp_path):
    Image.fromarray(first_system() > 128).save(path := tmp_path / "fax.tif", compression="group4")
    assert read(path).damage is None
    data = bytearray(path.read_bytes())
    data[1000:1300] = np.random.default_rng(0).bytes(300)
    path.write_bytes(data)
    assert read(path).damage
