"""One exported page, written again in the ways that other PDF producers write it."""

import re

import numpy as np
import pymupdf

from scorewright.omr.pdf.content.ink import read_ink

BITMAP_DPI = 600


def with_outlines(path):
    """No fonts: every glyph and letter is a path."""
    svg = pymupdf.open(path)[0].get_svg_image(text_as_path=True)
    return pymupdf.open("pdf", pymupdf.open("svg", svg.encode()).convert_to_pdf())


def with_scrambled_codes(path):
    """Fonts without names, whose glyphs claim to be consecutive letters."""
    document = pymupdf.open(path)
    for xref in range(1, document.xref_length()):
        for key in ("BaseFont", "FontName"):
            if document.xref_get_key(xref, key)[0] == "name":
                document.xref_set_key(xref, key, f"/TT{xref:04X}")
        kind, reference = document.xref_get_key(xref, "ToUnicode")
        if kind == "xref":
            stream = int(reference.split()[0])
            ranges = b"1 beginbfrange <0000> <00FF> <0021> endbfrange"
            content = re.sub(rb"\d+ beginbf.*endbf\w+", ranges, document.xref_stream(stream), flags=re.DOTALL)
            document.update_stream(stream, content)
    return pymupdf.open("pdf", document.tobytes())


def with_codes_changed(path, changes):
    """Each character that is a key of `changes` claims to be its value."""
    document = pymupdf.open(path)
    for xref in range(1, document.xref_length()):
        kind, reference = document.xref_get_key(xref, "ToUnicode")
        if kind == "xref":
            stream = int(reference.split()[0])
            content = document.xref_stream(stream).decode()
            for old, new in changes.items():
                content = content.replace(f"<{ord(old):04X}>", f"<{ord(new):04X}>")
            document.update_stream(stream, content.encode())
    return pymupdf.open("pdf", document.tobytes())


def turned_and_cropped(path, degrees, *, viewer_turns=True):
    """Drawn at an angle on a larger sheet. The CropBox cuts it out, and /Rotate may set it upright."""
    upright, document = pymupdf.open(path), pymupdf.open()
    width, height = upright[0].rect.br
    box = pymupdf.Rect(0, 0, *((height, width) if degrees % 180 else (width, height))) + (70, 150) * 2
    page = document.new_page(-1, box.x1 + 130, box.y1 + 110)
    page.show_pdf_page(box, upright, rotate=degrees)
    page.insert_text((70, 140), "Proof", fontsize=40)
    page.set_cropbox(box)
    page.set_rotation(degrees * viewer_turns)
    return document


def with_type3_fonts(path, *, bitmaps=False):
    """Each font is a Type 3 font with codes in order of use, and glyphs that are paths or pictures."""
    document = pymupdf.open(path)
    page = document[0]
    fonts, shown = {}, []
    for character in read_ink(page).characters:
        faces = fonts.setdefault(character.face.font, {})
        code, _ = faces.setdefault(character.face, (len(faces) + 1, character.matrix.scale))
        a, b, c, d, e, f = character.matrix
        place = f"{a:f} {-b:f} {c:f} {-d:f} {e:f} {page.rect.height - f:f}"
        shown.append(f"BT /T{list(fonts).index(character.face.font)} 1 Tf {place} Tm <{code:02x}> Tj ET")
    drawn = re.sub(rb"\bBT\b.*?\bET\b", b"", page.read_contents(), flags=re.DOTALL)
    page.set_contents(_stream(document, b"q " + drawn + b" Q " + "\n".join(shown).encode()))
    listing = " ".join(f"/T{n} {_type3(document, faces, bitmaps)}" for n, faces in enumerate(fonts.values()))
    kind, resources = document.xref_get_key(page.xref, "Resources")
    owner, key = (int(resources.split()[0]), "Font") if kind == "xref" else (page.xref, "Resources/Font")
    document.xref_set_key(owner, key, f"<<{listing}>>")
    return pymupdf.open("pdf", document.tobytes())


def _stream(document, content):
    xref = document.get_new_xref()
    document.update_object(xref, "<<>>")
    document.update_stream(xref, content)
    return xref


def _type3(document, faces, bitmaps):
    procedures = []
    for face, (code, size) in faces.items():
        box = " ".join(f"{side:f}" for side in face.box)
        drawing = _bitmap(face, size) if bitmaps else _path(face)
        procedures.append(f"/g{code} {_stream(document, f'{face.code.advance:f} 0 {box} d1 {drawing}'.encode())} 0 R")
    names = " ".join(f"/g{code}" for code, _ in faces.values())
    widths = " ".join(f"{face.code.advance:f}" for face in faces)
    xref = document.get_new_xref()
    document.update_object(
        xref,
        f"<</Type/Font/Subtype/Type3/FontMatrix[1 0 0 1 0 0]/FontBBox[-2 -4 4 4]/CharProcs<<{' '.join(procedures)}>>"
        f"/Encoding<</Differences[1 {names}]>>/FirstChar 1/LastChar {len(faces)}/Widths[{widths}]>>",
    )
    return f"{xref} 0 R"


def _path(face):
    points = (
        f"{point.real:f} {point.imag:f} {'l' if index else 'm'}"
        for contour in face.contours
        for index, point in enumerate(contour.points)
    )
    return f"{' '.join(points)} f"


def _bitmap(face, size):
    box, zoom = face.box, size * BITMAP_DPI / 72
    width, height = max(1, round(box.width * zoom)), max(1, round(box.height * zoom))
    document = pymupdf.open()
    page = document.new_page(width=width + 4, height=height + 4)
    across, down = width / box.width, height / box.height
    placing = f"{across:f} 0 0 {down:f} {2 - box.left * across:f} {2 - box.top * down:f} cm"
    page.set_contents(_stream(document, f"{placing} {_path(face)}".encode()))
    pixmap = page.get_pixmap(colorspace=pymupdf.csGRAY)
    paper = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, -1)[2:-2, 2:-2] > 127
    data = np.packbits(paper, axis=1).tobytes().hex()
    placing = f"{box.width:f} 0 0 {box.height:f} {box.left:f} {box.top:f} cm"
    return f"{placing} BI /IM true /W {width} /H {height} /BPC 1 /F /AHx ID {data}> EI"
