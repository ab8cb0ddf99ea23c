import base64
import io
import random
import struct
import zlib

import numpy as np
import pymupdf
import pytest
from PIL import Image
from support.page_files import WALTZ
from support.private_files import SECRET, copied, everything_in, read, small_page, tagged_jpeg

from scorewright.core.errors import InputError
from scorewright.ingest.sources.files import PasswordError
from scorewright.ingest.sources.pdf import read_page

WORD = SECRET.decode()
PICTURE = "/Subtype/Image/Width 96/Height 64/BitsPerComponent 8/ColorSpace/DeviceRGB"


def stream(dictionary, content):
    return f"<<{dictionary}/Length {len(content)}>>\nstream\n".encode() + content + b"\nendstream"


def written(path, *objects):
    """Objects count from 1, which is the catalogue."""
    data, offsets = b"%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(data))
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body.encode() if isinstance(body, str) else body)
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    ending = f"xref\n0 {size}\n0000000000 65535 f \n{table}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(data)}"
    path.write_bytes(data + f"{ending}\n%%EOF\n".encode())
    return path


def one_page(path, content, resources, *objects, page="", catalogue=""):
    """`objects` count from 5."""
    return written(
        path,
        f"<</Type/Catalog/Pages 2 0 R{catalogue}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 96 64]/Contents 4 0 R/Resources<<{resources}>>{page}>>",
        stream("", content),
        *objects,
    )


def shown(path, number=1, password=None):
    document = pymupdf.open(path)
    document.authenticate(password or "")
    pixmap = document[number - 1].get_pixmap()
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, -1)


def assert_bare_and_alike(path, number=1, password=None):
    assert SECRET in everything_in(path, password)
    copy = copied(path, {number}, password)
    assert SECRET not in everything_in(copy, password)
    assert np.ptp(shown(path, number, password))
    assert np.array_equal(shown(copy, number, password), shown(path, number, password))
    return copy


@pytest.mark.parametrize("password", [None, "été"])
def test_metadata_attachments_notes_and_earlier_revisions_are_left_behind(tmp_path, password):
    document = pymupdf.open(WALTZ)
    document.set_metadata({"author": WORD})
    document.set_xml_metadata(f"<x>{WORD}</x>")
    document.set_toc([[1, WORD, 1]])
    document.embfile_add(WORD, SECRET)
    page = document[0]
    page.add_text_annot((40, 40), WORD).set_popup((50, 50, 150, 150))
    page.add_file_annot((80, 40), SECRET, f"{WORD}.txt")
    page.add_ink_annot([[(100, 100), (200, 130)]]).set_info(title=WORD, content=WORD)
    page.add_highlight_annot(pymupdf.Rect(100, 100, 300, 200)).set_info(content=WORD)
    page.add_freetext_annot((100, 300, 300, 340), "breathe")
    page.add_freetext_annot((100, 400, 300, 440), WORD).set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)
    page.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(0, 0, 50, 50), "uri": f"file:///home/{WORD}"})
    field = pymupdf.Widget()
    field.field_type, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(300, 20, 400, 50)
    field.field_name, field.field_value = WORD, "Alto"
    page.add_widget(field)
    lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password, "owner_pw": "o"} if password else {}
    document.save(path := tmp_path / "a.pdf", **lock)
    revised = pymupdf.open(path)
    revised.authenticate(password or "")
    revised.set_metadata({"author": "nobody"})
    revised.saveIncr()
    copy = assert_bare_and_alike(path, password=password)
    if password:
        with pytest.raises(PasswordError):
            read(copy)


def test_an_annotation_that_the_viewer_must_draw_still_shows(tmp_path):
    notes = f"/Annots[<</Subtype/Square/Rect[9 9 50 50]/C[1 0 0]/Contents({WORD})/P 3 0 R>> 5 0 R]"
    ink = f"<</Subtype/Ink/Rect[0 0 96 64]/C[0 0 1]/CA 0.5/InkList[[5 5 90 60]]/T({WORD})>>"
    assert_bare_and_alike(one_page(tmp_path / "a.pdf", b"", "", ink, page=notes))


def test_shared_resources_keep_nothing_of_the_pages_left_out(tmp_path):
    form = "/Subtype/Form/BBox[0 0 96 64]"
    pictures = "/XObject<</Mine 10 0 R/Theirs 11 0 R/Inner#20one 12 0 R/Caf#e9 13 0 R/Scan 14 0 R>>"
    path = written(
        tmp_path / "a.pdf",
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R 4 0 R 5 0 R]/Count 3/MediaBox[0 0 96 64]/Rotate 90/Resources 6 0 R>>",
        "<</Type/Page/Parent 2 0 R/Contents 7 0 R>>",
        f"<</Type/Page/Parent 2 0 R/Contents[8 0 R]/Thumb 14 0 R/PieceInfo<</A({WORD})>>/Annots[<</Dest[3 0 R]>>]>>",
        "<</Type/Page/Parent 2 0 R/Contents 7 0 R>>",
        f"<<{pictures}/Pattern<</Hatch 9 0 R>>/Properties<</Note<</ActualText({WORD})>>>>>>",
        stream("", b"/Theirs Do /Scan Do % " + SECRET),
        stream("", b"/Span /Note BDC /Mine Do EMC /Pattern cs /Hatch scn 60 0 30 60 re f"),
        stream(
            "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 8 8]/XStep 8/YStep 8/Resources 6 0 R", b"0 0 4 4 re f"
        ),
        stream(
            f"{form}/Resources 6 0 R/PTEX.FileName(/home/{WORD})/Group<</S/Transparency/P 3 0 R>>", b"/Inner#20one Do"
        ),
        stream(form, b"% " + SECRET),
        stream(form, b"0 0 20 20 re f /Caf#e9 Do"),
        stream(form, b"30 30 20 20 re f"),
        stream("/Subtype/Image/Width 4/Height 4/BitsPerComponent 8/ColorSpace/DeviceGray", SECRET),
    )
    copy = assert_bare_and_alike(path, 2)
    assert (pymupdf.open(copy).page_count, shown(copy, 1).min()) == (2, 255)


def jpeg_2000():
    small_page().save(file := io.BytesIO(), "JPEG2000", comment=SECRET)
    return file.getvalue() + (8 + len(SECRET)).to_bytes(4) + b"xml " + SECRET


@pytest.mark.parametrize(
    ("filters", "content"),
    [
        ("/DCTDecode", lambda: tagged_jpeg(small_page())),
        ("[/FlateDecode/DCTDecode]", lambda: zlib.compress(tagged_jpeg(small_page()))),
        ("[/ASCII85Decode/DCTDecode]", lambda: base64.a85encode(tagged_jpeg(small_page())) + b"~>"),
        ("/JPXDecode", jpeg_2000),
    ],
)
def test_an_embedded_photo_loses_its_tags(tmp_path, filters, content):
    picture = stream(f"{PICTURE}/Filter{filters}/Metadata 6 0 R", content())
    path = one_page(tmp_path / "a.pdf", b"96 0 0 64 0 0 cm /A Do", "/XObject<</A 5 0 R>>", picture, stream("", SECRET))
    copy = pymupdf.open(assert_bare_and_alike(path))
    stored = copy.extract_image(copy[0].get_images()[0][0])
    assert (stored["ext"] in ("jpeg", "jpx"), SECRET in stored["image"]) == (True, False)


def test_a_photo_within_the_page_loses_its_tags(tmp_path):
    content = b"96 0 0 64 0 0 cm BI /W 96/H 64/BPC 8/CS/RGB/F/DCT ID " + tagged_jpeg(small_page()) + b"\nEI"
    assert_bare_and_alike(one_page(tmp_path / "a.pdf", content, ""))


def test_a_scans_shapes_that_were_cut_from_other_pages_are_left_behind(tmp_path):
    def segment(number, kind, page, content):
        return struct.pack(">IBBBI", number, kind, 0, page, len(content)) + content

    small_page().convert("1").save(file := io.BytesIO(), "TIFF", compression="group4")
    tags = Image.open(file).tag_v2
    fax = file.getvalue()[tags[273][0] :][: tags[279][0]]
    area = struct.pack(">4IB", 96, 64, 0, 0, 0)
    scan = segment(1, 48, 1, area + bytes(2)) + segment(2, 38, 1, area + b"\1" + fax)
    picture = "/Subtype/Image/Width 96/Height 64/BitsPerComponent 1/ColorSpace/DeviceGray/Filter/JBIG2Decode"
    path = written(
        tmp_path / "a.pdf",
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 96 64]>>",
        "<</Type/Page/Parent 2 0 R/Contents 5 0 R/Resources<</XObject<</A 6 0 R>>>>>>",
        "<</Type/Page/Parent 2 0 R>>",
        stream("", b"96 0 0 64 0 0 cm /A Do"),
        stream(f"{picture}/DecodeParms<</JBIG2Globals 7 0 R>>", scan),
        # A comment segment stands for the shapes.
        stream("", segment(0, 62, 0, b"\x20\0\0\0" + SECRET + bytes(3))),
    )
    assert_bare_and_alike(path)


def test_a_hidden_layer_stays_hidden(tmp_path):
    layers = f"/OCProperties<</OCGs[5 0 R]/D<</Name({WORD})/OFF[5 0 R]>>>>"
    content = b"0 0 9 9 re f /OC /L BDC 20 20 30 30 re f EMC"
    layer = f"<</Type/OCG/Name({WORD})>>"
    assert_bare_and_alike(one_page(tmp_path / "a.pdf", content, "/Properties<</L 5 0 R>>", layer, catalogue=layers))


def test_a_copy_never_hides_damage(tmp_path):
    def outcome(path_of):
        try:
            page = read_page(path_of(), "a", 1, None, 0.5)
        except InputError:
            return None, True
        return page.image.tobytes(), bool(page.damage)

    whole, dice, path = WALTZ.read_bytes(), random.Random(1), tmp_path / "a.pdf"
    for _ in range(60):
        at = dice.randrange(20, len(whole))
        path.write_bytes(whole[:at] + dice.randbytes(30) + whole[at + 30 :])
        (old, was_damaged), (new, is_damaged) = outcome(lambda: path), outcome(lambda: copied(path))
        assert is_damaged if was_damaged else new == old, at
