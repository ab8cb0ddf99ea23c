"""Pages engraved by Verovio from a few lines of MEI, and ways to wear them."""

import random

import cv2
import numpy as np
import pymupdf
import verovio
from lxml import etree

SPACE = 18
FONTS = ("Leipzig", "Bravura", "Gootville", "Leland")
TREBLE = 'lines="5" clef.shape="G" clef.line="2"'
BASS = 'lines="5" clef.shape="F" clef.line="4"'
ALTO = 'lines="5" clef.shape="C" clef.line="3"'
DRUM = 'lines="1" clef.shape="perc"'
TAB = 'lines="6" notationtype="tab.guitar" clef.shape="TAB" clef.line="5"'
BREAK = "<sb/>"
_SVG = "{http://www.w3.org/2000/svg}"


def notes(text):
    """`c4/2 r/4` as MEI."""
    written = []
    for word in text.split():
        pitch, duration = word.split("/")
        written.append(
            f'<rest dur="{duration}"/>'
            if pitch == "r"
            else f'<note pname="{pitch[0]}" oct="{pitch[1]}" dur="{duration}"/>'
        )
    return "".join(written)


def random_notes(dice: random.Random, octave=4):
    def pitch():
        step = dice.randrange(13)
        return f"{'cdefgab'[step % 7]}{octave + step // 7}"

    rhythm = dice.choice(["2 2", "4 4 2", "4 4 4 4", "1", "4 8 8 2", "8 8 8 8 4 4"]).split()
    written = notes(" ".join(f"{pitch()}/{duration}" for duration in rhythm))
    if rhythm[0] == "8":
        first, rest = written.rsplit("<note", 2)[0], "<note" + "<note".join(written.rsplit("<note", 2)[1:])
        return f"<beam>{first}</beam>{rest}"
    return written


def bar(*layers, marks=""):
    staves = "".join(f'<staff n="{n}"><layer>{layer}</layer></staff>' for n, layer in enumerate(layers, 1))
    return f"<measure {marks}>{staves}</measure>"


def staff(number, kind=TREBLE, more=""):
    return f'<staffDef n="{number}" {kind} {more}/>'


def group(*members, symbol="none", marks='bar.thru="true"'):
    return f'<staffGrp symbol="{symbol}" {marks}>{"".join(members)}</staffGrp>'


def engrave(staves, *music, width=1700, **options):
    """A grey page at `SPACE` pixels a staff space, broken where the music says."""
    with drawing(staves, *music, width=width, **options) as document:
        zoom = width / document[0].rect.width
        picture = document[0].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY)
    return np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width).copy()


def drawing(staves, *music, signature='meter.count="4" meter.unit="4"', width=1700, **options):
    mei = (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
        f"<scoreDef {signature}>{staves}</scoreDef><section>{''.join(music)}</section>"
        "</score></mdiv></body></music></mei>"
    )
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    page = {
        "pageWidth": width,
        "pageHeight": 6000,
        "adjustPageHeight": True,
        "pageMarginLeft": 100,
        "pageMarginRight": 100,
    }
    plain = {"header": "none", "footer": "none", "svgViewBox": True, "minLastJustification": 0, "mnumInterval": 999}
    toolkit.setOptions({"breaks": "line" if BREAK in music else "auto", **page, **plain, **options})
    assert toolkit.loadData(mei)
    root = etree.fromstring(toolkit.renderToSVG(1).encode())
    # PyMuPDF reads neither nested viewports nor style sheets.
    inner = root.find(f"{_SVG}svg")
    inner.tag = f"{_SVG}g"
    inner.attrib.clear()
    inner.set("transform", "scale(0.1)")
    for shape in inner.iter(f"{_SVG}path", f"{_SVG}polygon"):
        shape.set("stroke", "black")
    return pymupdf.open("svg", etree.tostring(root))


def worn(page, how, seed=0):
    dice = np.random.default_rng(seed)
    height, width = page.shape
    grain = cv2.resize(dice.standard_normal((height // 3, width // 3), np.float32), (width, height))
    soft = cv2.GaussianBlur(page, (0, 0), 0.9).astype(np.float32)
    if how == "blurred":
        return np.clip(soft + 7 * grain, 0, 255).astype(np.uint8)
    if how == "bowed":
        x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
        return cv2.remap(page, x + 0.015 * (y - height / 2), y + 9 * np.sin(x / 330), cv2.INTER_LINEAR, borderValue=255)
    threshold, roughness = {"spread": (205, 8), "broken": (150, 22)}[how]
    return np.where(soft + roughness * grain > threshold, 255, 0).astype(np.uint8)


def stacked(*pages):
    width = max(page.shape[1] for page in pages)
    return np.vstack([np.pad(page, ((0, 0), (0, width - page.shape[1])), constant_values=255) for page in pages])


def shape(layout):
    """The staves and the bars of each system."""
    return [(len(system.staves), len(system.bars)) for system in layout.systems]
