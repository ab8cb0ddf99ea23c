"""One page of music, "Small Hours Waltz" (CC0), and small files made from it."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from PIL import Image

WALTZ = Path(__file__).with_name("waltz.pdf")
# Staves and bars of each system.
WALTZ_SHAPE = [(2, 6)] * 4


@cache
def waltz(dpi=240):
    pixmap = pymupdf.open(WALTZ)[0].get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)


def first_system():
    page = waltz()
    return page[: round(0.28 * len(page))]


def save(path, image, **options):
    Image.fromarray(image).save(path, **options)
    return path


def book(path, pages, **options):
    """A PDF of `pages`: "m" is the waltz's first system, "t" text and "b" a blank page."""
    document, music = pymupdf.open(), pymupdf.open(WALTZ)
    area = pymupdf.Rect(0, 0, music[0].rect.width, 0.28 * music[0].rect.height)
    for kind in pages:
        page = document.new_page(width=area.width, height=area.height)
        if kind == "m":
            page.show_pdf_page(area, music, clip=area)
        elif kind == "t":
            page.insert_textbox(area + pymupdf.Rect(50, 30, -50, 0), "A preface, of no great interest to anyone. " * 12)
    document.save(path, **options)
    return path


def scan_pdf(path, images, points_a_pixel=0.3):
    document = pymupdf.open()
    for image in images:
        page = document.new_page(width=image.shape[1] * points_a_pixel, height=image.shape[0] * points_a_pixel)
        page.insert_image(page.rect, stream=cv2.imencode(".jpg", image)[1].tobytes())
    document.save(path)
    return path


def shape(systems):
    return [(len(system.staves), len(system.bars)) for system in systems]
