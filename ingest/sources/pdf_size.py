"""Counting what a PDF page draws, without rendering it. A form counts each time that it is used."""

from typing import Any

import pymupdf
from pymupdf import mupdf

from scorewright.ingest.sources.limits import DrawingLimit

_PATH_CALLS = ("fill_path", "stroke_path", "clip_path", "clip_stroke_path")
_TEXT_CALLS = ("fill_text", "stroke_text", "clip_text", "clip_stroke_text", "ignore_text")
_PICTURE_CALLS = ("fill_image", "fill_image_mask", "clip_image_mask", "fill_shade")


def draws_more_than(page: pymupdf.Page, limit: DrawingLimit) -> bool:
    """Whether the page is over the limit. Counting stops as soon as it is."""
    device = _CountingDevice(limit)
    mupdf.fz_run_page(page.this, device, mupdf.FzMatrix(), device.cookie)
    mupdf.fz_close_device(device)
    return device.is_over


class _Count(mupdf.FzPathWalker2):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.shapes = self.segments = 0
        self.use_virtual_moveto()
        self.use_virtual_lineto()
        self.use_virtual_curveto()
        self.use_virtual_closepath()

    def moveto(self, *_: Any) -> None:
        self.shapes += 1

    def lineto(self, *_: Any) -> None:
        self.segments += 1

    curveto = closepath = lineto


class _CountingDevice(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self, limit: DrawingLimit) -> None:
        super().__init__()
        self.cookie, self._limit, self._count = mupdf.FzCookie(), limit, _Count()
        for name in (*_PATH_CALLS, *_TEXT_CALLS, *_PICTURE_CALLS):
            getattr(self, f"use_virtual_{name}")()

    @property
    def is_over(self) -> bool:
        return self._count.shapes > self._limit.shapes or self._count.segments > self._limit.segments

    def fill_path(self, _context: Any, path: Any, *_: Any) -> None:
        mupdf.ll_fz_walk_path(path, self._count.m_internal, self._count.m_internal)
        self._stop_if_over()

    def fill_text(self, _context: Any, text: Any, *_: Any) -> None:
        span = text.head
        while span:
            self._count.shapes += span.len
            span = span.next
        self._stop_if_over()

    def fill_image(self, *_: Any) -> None:
        self._count.shapes += 1
        self._stop_if_over()

    stroke_path = clip_path = clip_stroke_path = fill_path
    stroke_text = clip_text = clip_stroke_text = ignore_text = fill_text
    fill_image_mask = clip_image_mask = fill_shade = fill_image

    def _stop_if_over(self) -> None:
        if self.is_over:
            self.cookie.set_abort()
