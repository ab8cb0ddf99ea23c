"""What the PDF's fonts say of their glyphs: names, text and advances. None of it can be relied on."""

import re
from dataclasses import dataclass, field
from typing import Any

import pymupdf
from pymupdf import mupdf

NO_TEXT = "\ufffd"
_ITALIC = re.compile(r"ital|obli|kursiv|[-,]\w*Ita?$|^(CM|SF)(BX)?TI", re.IGNORECASE)
_BOLD = re.compile(r"bold|black|heavy|demi|-Bd|Medi(Ital)?$|^(CM|SF)BX", re.IGNORECASE)
_NUMBERED = re.compile(r"[A-Za-z]?\d+")
# Alphabets and punctuation; then Chinese, Japanese and Korean, which take longer to look up.
_MAPPED = (range(0x20, 0x700), range(0x1E00, 0x2070), range(0x3000, 0xD7A4))


@dataclass(slots=True)
class Code:
    text: str
    name: str
    # In ems.
    advance: float
    number: int = -1

    @property
    def named(self) -> str:
        """The text that the glyph's name stands for, as "T_h.alt" does for "Th". Empty if it is no standard name."""
        codes = [mupdf.fz_unicode_from_glyph_name(part) for part in self.name.partition(".")[0].split("_") if part]
        text = "".join(map(_character, codes))
        return "" if NO_TEXT in text or _NUMBERED.fullmatch(self.name) else text


@dataclass(eq=False)
class Font:
    name: str = ""
    italic: bool = False
    bold: bool = False
    # The size of the em in the units of its glyphs. A Type 3 font may count in a printer's dots.
    em: float = 1.0
    # By glyph number.
    codes: dict[int, Code] = field(default_factory=dict)
    # MuPDF's font.
    handle: Any = field(default=None, repr=False)

    def number_of(self, character: str) -> int:
        """The glyph that the embedded font's own map has for a character, or 0."""
        return int(mupdf.ll_fz_encode_character(self.handle.m_internal, ord(character))) if self.handle else 0

    def character_map(self) -> dict[int, str]:
        """By glyph number, the characters of the embedded font's own map. Many subsets have none."""
        found: dict[int, str] = {}
        for codes in _MAPPED:
            if found.keys() >= self.codes.keys():
                break
            for code in codes:
                if number := self.number_of(chr(code)):
                    found.setdefault(number, chr(code))
        return found


def fonts_in_order(page: pymupdf.Page) -> list[tuple[Font, int, complex]]:
    """Each font that the page shows, with the number and the origin of its first glyph."""
    device = _FontDevice()
    mupdf.fz_run_page(page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return device.firsts


class _FontDevice(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_text()
        self.use_virtual_stroke_text()
        self.firsts: list[tuple[Font, int, complex]] = []
        # The handle is held so that no other font can take its address.
        self._fonts: dict[int, tuple[Font, Any]] = {}

    def stroke_text(self, context: Any, text: Any, _stroke: Any, matrix: Any, *_: Any) -> None:
        self.fill_text(context, text, matrix)

    def fill_text(self, _context: Any, text: Any, matrix: Any, *_: Any) -> None:
        span = text.head
        while span:
            self._note(mupdf.FzTextSpan(span), span, matrix)
            span = span.next

    def _note(self, span: Any, raw: Any, matrix: Any) -> None:
        address = int(raw.font.this)
        if address not in self._fonts:
            self._fonts[address] = (_described(span.font()), span.font())
        font, handle = self._fonts[address]
        fresh = None
        for index in range(raw.len):
            item = span.items(index)
            number = item.gid
            if number < 0:
                # A ligature's further letters follow it, without a glyph.
                if fresh:
                    fresh.text += _character(item.ucs)
            elif number in font.codes:
                fresh = None
            else:
                if not font.codes:
                    origin = mupdf.fz_transform_point(mupdf.FzPoint(item.x, item.y), mupdf.FzMatrix(matrix))
                    self.firsts.append((font, number, complex(origin.x, origin.y)))
                name, advance = mupdf.fz_get_glyph_name2(handle, number), mupdf.fz_advance_glyph(handle, number, 0)
                fresh = font.codes[number] = Code(_character(item.ucs), name, advance, number)
                # A PDF may give a ligature only its first letter, or a small capital no text.
                named = fresh.named
                if named and (fresh.text == NO_TEXT or ("_" in name and named.startswith(fresh.text))):
                    fresh.text, fresh = named, None


def _described(handle: Any) -> Font:
    name = mupdf.fz_font_name(handle).rpartition("+")[2]
    italic = bool(mupdf.fz_font_is_italic(handle) or _ITALIC.search(name))
    return Font(name, italic, bool(mupdf.fz_font_is_bold(handle) or _BOLD.search(name)), handle=handle)


def _character(code: int) -> str:
    return chr(code) if 0x20 <= code < 0xD800 or 0xE000 <= code < 0x110000 else NO_TEXT
