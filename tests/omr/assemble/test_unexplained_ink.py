"""What people do to a page after it is engraved. Each must make its own bar doubtful, and no other."""

import numpy as np
import pymupdf
import pytest
from support.plans import FLUTE, plan, saved
from support.proofreading import printed

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.pdf.page import read_symbols
from scorewright.pipeline import api

TUNE = plan("C5/4 D5 E5 F5", "G5/4. F5/8 E5/4 D5", "C5/2 G#4", "A4/2 C#6", "C5/1", parts=FLUTE)
WHITE, BLUE, YELLOW = (1, 1, 1), (0.1, 0.1, 0.6), (1, 1, 0)


class Page:
    """The tune's page, and places in its third bar."""

    def __init__(self, path):
        self.document = pymupdf.open(path)
        self.page = self.document[0]
        symbols = read_symbols(self.page, "1")
        (staff,), (system,) = symbols.staves, assemble([symbols]).systems["1"]
        self.space, bar = staff.space, system.bars[2]
        self.bar = pymupdf.Rect(bar.left + 2, staff.top - staff.space, bar.right - 2, staff.bottom + staff.space)
        glyphs = sorted(symbols.glyphs, key=lambda glyph: glyph.box.x)
        self.sharp, self.high_sharp = (pymupdf.Rect(glyph.box) for glyph in glyphs if glyph.name == "sharp")
        self.head = next(pymupdf.Rect(glyph.box) for glyph in glyphs if glyph.name == "head-half")
        # Between its two notes.
        self.gap = pymupdf.Point((self.head.x1 + self.sharp.x0) / 2, (staff.top + staff.bottom) / 2)

    def around_gap(self, across, down):
        reach = pymupdf.Point(across, down) * self.space
        return pymupdf.Rect(self.gap - reach, self.gap + reach)

    def scribble(self):
        turns = np.linspace(0, 5 * np.pi, 40)
        loops = np.column_stack([turns / 7 - 1.1 + 0.5 * np.cos(turns), 1.7 * np.sin(turns)])
        return (loops * self.space + tuple(self.gap)).tolist()

    def reading(self):
        return assemble([read_symbols(pymupdf.open("pdf", self.document.tobytes())[0], "1")])


def grown(box, across, down):
    return pymupdf.Rect(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def paste_bar(at):
    at.page.insert_image(at.bar, pixmap=at.page.get_pixmap(clip=at.bar, dpi=200))


def paste_small_picture(at):
    at.page.insert_image(at.around_gap(0.7, 0.7), pixmap=at.page.get_pixmap(clip=at.head, dpi=200, alpha=True))


def white_out_bar(at):
    at.page.draw_rect(at.bar, color=None, fill=WHITE)


def white_out_accidental(at):
    at.page.draw_rect(grown(at.sharp, 0.3, 0.3), color=None, fill=WHITE)


def dab_out_accidental(at):
    at.page.draw_oval(grown(at.sharp, 1, 3), color=None, fill=WHITE)


def black_out_note(at):
    at.page.draw_rect(grown(at.head, 4, 3), color=None, fill=(0, 0, 0))


def annotate_with_pen(at):
    at.page.add_ink_annot([at.scribble()])


def annotate_with_text(at):
    at.page.add_freetext_annot(at.around_gap(2, 1.5), "cut", fontsize=11)


def scribble(at):
    at.page.draw_polyline(at.scribble(), color=BLUE)


def cross_out(at):
    at.page.draw_line(at.bar.tl, at.bar.br, color=BLUE)


def draw_outline(at):
    at.page.draw_polyline(at.scribble(), color=None, fill=(0, 0, 0), closePath=True)


def set_sign_of_other_font(at):
    at.page.insert_text(at.around_gap(0.8, 0.8).bl, "v", fontname="zadb", fontsize=13)


def set_note_as_letter(at):
    at.page.insert_text(at.around_gap(0.8, 0.8).bl, "q", fontname="helv", fontsize=13)


def highlight(at):
    at.page.add_highlight_annot(at.bar)


def tint_paper(at):
    pixmap = pymupdf.Pixmap(pymupdf.csRGB, (0, 0, 8, 8))
    pixmap.set_rect(pixmap.irect, (235, 225, 200))
    at.page.insert_image(at.page.rect, pixmap=pixmap, keep_proportion=False, overlay=False)


def add_logo(at):
    at.page.insert_image((20, 700, 60, 740), pixmap=at.page.get_pixmap(clip=at.head, dpi=200))


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    return printed(tmp_path_factory.mktemp("tune"), TUNE)


def bars_with_ink(findings):
    return {finding.bar for finding in findings if finding.kind == "ink" and finding.needs_a_look}


@pytest.mark.parametrize(
    "change",
    [
        *(paste_bar, paste_small_picture, white_out_bar, white_out_accidental, dab_out_accidental, black_out_note),
        *(annotate_with_pen, annotate_with_text, scribble, cross_out),
        *(draw_outline, set_sign_of_other_font, set_note_as_letter),
    ],
)
def test_ink_that_no_symbol_explains_is_a_doubt(pdf, change):
    change(page := Page(pdf))
    reading = page.reading()
    assert bars_with_ink(reading.findings) == {3}
    assert [bar["bar"] for bar in reading.plan["bars"] if "doubt" in str(bar)] == [3]


def test_a_white_out_beside_a_note_far_above_the_staff_is_a_doubt(pdf):
    page = Page(pdf)
    page.page.draw_rect(grown(page.high_sharp, 0.3, 0.3), color=None, fill=WHITE)
    assert bars_with_ink(page.reading().findings) == {4}


@pytest.mark.parametrize(("side", "bar"), [("x0", 1), ("x1", 2)])
def test_a_picture_over_the_end_of_a_line_is_a_doubt_in_the_nearest_bar(pdf, side, bar):
    page = Page(pdf)
    setattr(page.bar, side, getattr(page.page.rect, side))
    paste_bar(page)
    assert bar in bars_with_ink(page.reading().findings)


@pytest.mark.parametrize("change", [highlight, tint_paper, add_logo])
def test_what_hides_and_adds_no_music_is_no_doubt(pdf, change):
    before = Page(pdf).reading()
    change(page := Page(pdf))
    after = page.reading()
    assert (after.plan, after.findings) == (before.plan, [])


def test_a_right_plan_is_neither_confirmed_nor_disputed_under_a_picture(pdf, tmp_path):
    paste_bar(page := Page(pdf))
    page.document.save(tmp_path / "pasted.pdf")
    work = api.prepare([tmp_path / "pasted.pdf"], output_dir=tmp_path / "work").workdir
    saved(work, TUNE)
    verified = api.verify(work)
    assert (verified.findings, verified.confirmed, verified.unchecked) == ([], 4, 1)


def test_a_scribble_on_a_scan_is_a_doubt(pdf, tmp_path):
    page = Page(pdf)
    page.page.draw_polyline(page.scribble(), color=BLUE, width=1.3)
    page.page.get_pixmap(dpi=220, clip=(0, 0, 595, 300)).save(tmp_path / "scan.png")
    drafted = api.draft([tmp_path / "scan.png"], output_dir=tmp_path / "work")
    assert drafted.doubtful_bars == "3"
    # The detector may take the loops for a clef.
    assert "ink on the staff was not recognised" in drafted.text() or "clef" in drafted.findings[0].detail
