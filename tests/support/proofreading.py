"""Plans printed by the real MuseScore and prepared, and the same plans with slips."""

import copy
import shutil

import cv2
import numpy as np
import pymupdf
from support.plans import saved
from support.programs import real_musescore

from scorewright.pipeline.api import build, prepare, verify
from scorewright.pipeline.operations.musescore import musescore_convert

SONG = {
    "title": "Proof",
    "parts": [{"id": "fl", "name": "Flute"}, {"id": "pf", "name": "Piano"}],
    "bars": [
        {
            "bar": 1,
            "time": "4/4",
            "key": 2,
            "fl": "D5/4!p E5 F5/8 G5 A5/4",
            "pf.1": "[D4 F4 A4]/2 [E4 G4]",
            "pf.2": "D3/2 A2",
        },
        {"bar": 2, "fl": "(B5/4. A5/8) G#5/4!stacc G5", "pf.1": ["A4/4 B4 C5/2", "A4/4 G4 E4/2"], "pf.2": "G2/1"},
        {
            "bar": 3,
            "fl": "r/8 Cn5 D5/4 slash{F5/8} E5/2~",
            "pf.1": "[Cn4 D4 F4]/1",
            "pf.2": "D3/8 F3 A3 D4!staff:1 r/2",
        },
        {"bar": 4, "fl": "E5/4 r C6/8 D6 E6/4", "pf.1": "G4/2 r", "pf.2": "B2/2 !clef:treble E4/4 G4", "repeat": "end"},
        {
            "bar": 5,
            "starts": "line",
            "fl": "3:2{A4/8 B4 C5} D5/4 A5/2",
            "pf.1": "D6/4!8va E6 F6 G6!8-end",
            "pf.2": "F4/2 A4",
        },
        {"bar": 6, "time": "3/4", "fl": "G5/16 F5 E5 D5 B4/2", "pf.1": "[G4 B4]/2.", "pf.2": "!clef:bass E3/4 G3 B3"},
        {"bar": 7, "fl": "A#4/4 C5 E5", "pf.1": ["F5/2.", "r/4 C5 A#4"], "pf.2": "F2/2 F3/4"},
        {"bar": 8, "fl": "D5/2.!fermata", "pf.1": "[F4 B4 D5]/2.", "pf.2": "[B1 B2]/2."},
    ],
}


def printed(folder, document):
    real_musescore()
    build(saved(folder, document, "source.json"), output_path=folder / "source.mscz")
    return musescore_convert(folder / "source.mscz", output_path=folder / "source.pdf").files[0]


def scanned(pdf):
    """The first page as a worn print: spread and ragged ink on grey paper, askew, in a JPEG."""
    with pymupdf.open(pdf) as document:
        pixmap = document[0].get_pixmap(dpi=240, colorspace=pymupdf.csGRAY)
    page = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)[: pixmap.height * 2 // 3]
    size, grain = page.shape[::-1], np.random.default_rng(6).normal(0, 30, page.shape)
    page = cv2.warpAffine(page, cv2.getRotationMatrix2D((0, 0), -0.7, 1), size, borderValue=255)
    paper = np.clip((cv2.GaussianBlur(page + grain, (0, 0), 1.1) - 150) / 60 + 0.5, 0, 1)
    cv2.imwrite(str(pdf.with_suffix(".jpg")), (40 + 185 * paper).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 60])
    return pdf.with_suffix(".jpg")


def prepared(folder, document, as_scan=False):
    """A working directory of its pages, with the plan in it."""
    pdf = printed(folder, document)
    prepare([scanned(pdf) if as_scan else pdf], output_dir=folder / "work")
    saved(folder / "work", document)
    # Its copies then need not read the pages again.
    verify(folder / "work")
    return folder / "work"


def copied(workdir, folder):
    return shutil.copytree(workdir, folder / "work")


def changed(document, changes):
    """`changes` has each bar's new fields under its number; None removes one."""
    document = copy.deepcopy(document)
    for number, fields in changes.items():
        entry = document["bars"][number - 1] | fields
        document["bars"][number - 1] = {key: value for key, value in entry.items() if value is not None}
    return document


def reordered(document, numbers):
    bars = [document["bars"][number - 1] | {"bar": place} for place, number in enumerate(numbers, 1)]
    return document | {"bars": bars}


def findings(workdir, folder, document):
    """(bar, staff, kind, message) of each, for a plan that is kept in `folder`."""
    found = verify(workdir, plan=saved(folder, document)).findings
    return [(each.bar, each.staff, each.kind, each.message) for each in found]
