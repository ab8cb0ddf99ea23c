import cv2
import numpy as np
import pymupdf
import pytest

from scorewright.ingest.layout.model import Staff
from scorewright.omr.model.symbols import Box, Glyph, PageSymbols, Word
from scorewright.omr.text.merge import add_words
from scorewright.omr.text.spelling import as_part_name, respelled, with_beat
from scorewright.omr.text.words import read_words

ZOOM, SPACE = 4, 20
STAFF = Staff(360, 2200, 400, 480, 5, SPACE)
VERSES = ("Über - all blüh'n Bäu - me süß", "dé - jà l'été où rê - ve", "per - ché così lie - ta")


@pytest.fixture(scope="module")
def words():
    """Of a blurred, speckled page, where a stem runs into the first verse."""
    page = pymupdf.open().new_page(width=595, height=220)
    for line in range(5):
        page.draw_line((90, 100 + 5 * line), (550, 100 + 5 * line), width=0.5)
    page.draw_line((171, 110), (171, 133), width=0.6)
    page.insert_text((230, 40), "Frühlingslied", fontname="hebo", fontsize=22)
    page.insert_text((30, 114), "Violino", fontname="tiro", fontsize=11)
    page.insert_text((300, 90), "espressivo", fontname="tiit", fontsize=11)
    for number, verse in enumerate(VERSES):
        for place, word in enumerate(verse.split()):
            page.insert_text((110 + 28 * place, 138 + 14 * number), word, fontname="tiro", fontsize=10)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(ZOOM, ZOOM), colorspace=pymupdf.csGRAY)
    image = cv2.GaussianBlur(np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, -1), (0, 0), 0.8)
    image[np.random.default_rng(0).random(image.shape) < 0.0005] = 0
    return read_words(image, [STAFF])


def word(text, left, right, baseline=560, **style):
    return Word(text, Box(left, baseline - 28, right, baseline), baseline, 40, **style)


def glyph(name, x, y):
    return Glyph(name, Box(x - 12, y - 10, x + 12, y + 10))


def merged(words, glyphs):
    symbols = PageSymbols("1", 2400, 900, 0.09, [STAFF], glyphs)
    add_words(symbols, words)
    return [word.text for word in symbols.words], [glyph.name for glyph in symbols.glyphs]


@pytest.mark.parametrize("number", range(len(VERSES)))
def test_a_verse_keeps_its_accents_hyphens_and_one_baseline(words, number):
    verse = [word for word in words if abs(word.baseline - ZOOM * (138 + 14 * number)) < 4]

    assert " ".join(word.text for word in verse).replace("’", "'") == VERSES[number]
    assert len({(word.baseline, word.size, word.italic) for word in verse}) == 1
    assert verse[0].size == pytest.approx(10 * ZOOM, rel=0.15)


def test_titles_names_and_directions_keep_their_type(words):
    found = {word.text: word for word in words}

    styles = [(found[text].bold, found[text].italic) for text in ("Frühlingslied", "Violino", "espressivo")]
    assert styles == [(True, False), (False, False), (False, True)]
    assert found["Frühlingslied"].size == pytest.approx(22 * ZOOM, rel=0.15)


def test_text_takes_what_the_detector_saw_in_it_and_leaves_it_the_dynamics():
    words = [word("dolce", 500, 600, italic=True), word("p", 900, 925, 350, italic=True), word("1", 1200, 1210, 380)]
    glyphs = [glyph("head-whole", 530, 548), glyph("dyn-p", 912, 338)]

    assert merged(words, glyphs) == (["dolce"], ["dyn-p"])


@pytest.mark.parametrize(
    ("text", "others", "split"),
    [
        ("keiner", ("und", "die"), ["kei", "-", "ner"]),
        ("glücklich", ("und", "die"), ["glück", "-", "lich"]),
        ("belle", ("la", "et"), ["bel", "-", "le"]),
        ("Wald", ("und", "die"), ["Wald"]),
        ("shine", ("the", "and"), ["shine"]),
    ],
)
def test_a_word_under_two_notes_is_parted_if_it_has_two_syllables(text, others, split):
    words = [word(others[0], 400, 450), word("-", 470, 480), word(others[1], 500, 550), word(text, 600, 720)]

    assert merged(words, [glyph("head-black", 630, 440), glyph("head-black", 695, 450)])[0][3:] == split


def test_usual_slips_are_mended_but_not_in_short_sung_words():
    assert [respelled(text, may_be_sung=False) for text in ("crese.", "C1.", "N?")] == ["cresc.", "Cl.", "No."]
    assert respelled("erese.", may_be_sung=False) == "cresc."
    assert respelled("Lente", may_be_sung=True) == "Lente"
    assert [as_part_name(name.split()) for name in ("VIULA.", "VIO LON C", "Viol. I")] == [
        "VIOLA.",
        "VIOLONC.",
        "Viol. I",
    ]
    assert (with_beat("(J.", "="), with_beat("J.", "Brahms")) == ("(♩.", "J.")


def read_verse(text):
    page = pymupdf.open().new_page(width=595, height=220)
    for place, each in enumerate(text.split()):
        page.insert_htmlbox((110 + 50 * place, 130, 400 + 50 * place, 160), each, css="*{font-size:10px}")
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(ZOOM, ZOOM), colorspace=pymupdf.csGRAY)
    image = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, -1)
    return merged(read_words(cv2.GaussianBlur(image, (0, 0), 0.8), [STAFF]), [])[0]


@pytest.mark.parametrize(
    "text",
    [
        "Dağ başını duman almış",
        "Pūt vējiņi dzen laiviņu",
        "さ く ら の は な",
        "荒城の月",
        "月 下 花 香",
    ],
)
def test_every_script_that_the_model_knows_is_kept(text):
    assert read_verse(text) == text.split()
