"""Pages of ruled staves whose every position is known, and working directories made of them."""

import json
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image

from scorewright.ingest.layout.model import Bar, Staff, System
from scorewright.ingest.records.manifest import Manifest, Page, Source, write_manifest

SPACE = 16
WIDTH, HEIGHT = 1700, 2400
LEFT, RIGHT = 100, 1600
BARLINES = (500, 850, 1200, RIGHT)


@dataclass
class DrawnPage:
    """`systems` is what detection is taken to have found; change it to give `correct` something to mend."""

    height: int = HEIGHT
    kind: str = "music"
    systems: list[System] = field(default_factory=list)

    def __post_init__(self):
        self.image = np.full((self.height, WIDTH), 255, np.uint8)

    def system(self, top, staves=2, barlines=BARLINES, gap=8, spaces=None):
        ruled = []
        for space in spaces or [SPACE] * staves:
            for line in range(5):
                self.image[top + line * space - 1 : top + line * space + 1, LEFT:RIGHT] = 0
            ruled.append(Staff(LEFT, RIGHT, top, top + 4 * space, 5, space))
            top += 4 * space + gap * SPACE
        for x in (LEFT, *barlines):
            self.image[ruled[0].top : ruled[-1].bottom, x - 1 : x + 2] = 0
        bars = [Bar(left, right) for left, right in pairwise((LEFT, *barlines))]
        for staff in ruled:
            for bar in bars:
                self.note(bar.right - 8 * SPACE, staff.bottom, staff.top + SPACE // 2)
        self.systems.append(System(ruled, bars, header_right=LEFT + 6 * SPACE))
        return self

    def note(self, x, y, stem_end):
        cv2.ellipse(self.image, (x, y), (10, 7), -20, 0, 360, 0, -1)
        side = 9 if stem_end < y else -9
        cv2.line(self.image, (x + side, y), (x + side, stem_end), 0, 1)
        return self

    def text(self, words, x, baseline):
        """Returns the box of its ink."""
        ink = np.full_like(self.image, 255)
        cv2.putText(ink, words, (x, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 0, 3)
        np.minimum(self.image, ink, out=self.image)
        rows, columns = np.nonzero(ink < 128)
        return columns.min(), rows.min(), columns.max(), rows.max()


def plain_page(systems=3, staves=2):
    page = DrawnPage()
    for index in range(systems):
        page.system(200 + index * (staves * 12 + 6) * SPACE, staves)
    return page


def make_workdir(folder, *pages):
    (folder / "pages").mkdir(parents=True)
    source = Source("book.pdf", "originals/book.pdf", "0" * 64, "pdf", len(pages))
    records = []
    for number, page in enumerate(pages, 1):
        name = f"pages/{number}.png"
        cv2.imwrite(str(folder / name), page.image)
        record = Page(str(number), source.name, source.original, number, "ready", enhanced=name, rendered=name)
        record.height, record.width = page.image.shape
        record.kind, record.systems = page.kind, page.systems
        records.append(record)
    write_manifest(folder, Manifest([source], records))
    return folder


def write_plan(folder, parts, bars=()):
    parts = [{"id": part} if isinstance(part, str) else part for part in parts]
    (folder / "plan.json").write_text(json.dumps({"parts": parts, "bars": list(bars)}), encoding="utf-8")


def colours(picture):
    return np.asarray(Image.open(picture.path).convert("RGB")).astype(int)


def staff_lines(picture):
    """The heights of the long black lines in a picture."""
    black = colours(picture).max(axis=2) < 130
    rows = np.flatnonzero(black.sum(axis=1) > 250)
    return [run.mean() for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if run.size]
