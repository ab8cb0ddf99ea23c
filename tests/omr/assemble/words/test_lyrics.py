"""Lyrics and the text around the music. MuseScore prints the notes, and words are set as other programs set them."""

from pathlib import Path

import pymupdf
import pytest
from support.plans import compiled, plan
from support.proofreading import printed

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import HEADS
from scorewright.omr.pdf.page import read_symbols

VOICE = [{"id": "s", "name": "", "instrument": "voice"}]
SIZE = 11


def read(document):
    return assemble([read_symbols(page, str(page.number + 1)) for page in document])


def sung(document):
    """Each verse of each staff, voice and side, as it is typed."""
    found = {}
    for bar in compiled(document).score.bars:
        for staff, staff_bar in enumerate(bar.staves):
            for voice, events in enumerate(staff_bar.voices):
                for lyric in (lyric for event in events for lyric in event.lyrics):
                    text = "~".join(lyric.syllables) + ("-" if lyric.hyphen else "_" if lyric.extends else "")
                    found.setdefault((staff, voice, lyric.verse, lyric.above), []).append(text)
    return {key: " ".join(texts) for key, texts in found.items()}


def staff_texts(document):
    bars = compiled(document).score.bars
    return [m.value for bar in bars for s in bar.staves for _, m in s.directions if m.name in ("text", "tech", "tempo")]


def test_a_closed_score_keeps_each_line_on_its_voice_and_side(tmp_path):
    song = plan(
        {
            "w": ["E5/2^'Ring' D5/4^'the' C5^'old'", "r/4 E4'1. Bells|2. Boats' F4'a-|are' G4'cross|near'"],
            "m": "C3/1",
        },
        {"w": ["D5/2^'stee-' C5^'ple'", "F4/4'ca-|the' G4'ra~e|bay' E4/2'mor|now'"], "m": "G2/2 C3"},
        {
            "starts": "line",
            "w": ["C5/1", "E4/1"],
            "m": "E3/4^'Deep' G3^'be-' E3^'low' C3^'us'",
        },
        {"w": ["D5/1", "F4/1"], "m": "D3/4^'wa-' F3^'ters' G3/2^'run'"},
        parts=[{"id": "w", "instrument": "voice"}, {"id": "m", "instrument": "voice", "clefs": ["bass"]}],
    )
    reading = read(pymupdf.open(printed(tmp_path, song)))
    assert (sung(reading.plan), staff_texts(reading.plan)) == (sung(song), [])


@pytest.fixture(scope="module")
def tune(tmp_path_factory):
    """Two pages of one line each, with no words."""
    bars = [{"s": "G4/8 A4 B4 C5 D5 C5 B4 A4"} for _ in range(8)]
    bars[4]["starts"] = "page"
    return printed(tmp_path_factory.mktemp("tune"), plan(*bars, parts=VOICE, title="Evening Song"))


class Setter:
    """Writes on one page of the tune."""

    def __init__(self, page):
        # MuseScore leaves its page scaled and flipped.
        page.parent.update_stream(xref := page.get_contents()[0], b"q " + page.parent.xref_stream(xref) + b" Q")
        symbols = read_symbols(page, "1")
        self.page, self.staff = page, symbols.staves[0]
        self.notes = sorted(glyph.box.x for glyph in symbols.glyphs if glyph.name in HEADS)

    def write(self, text, x, spaces_below, size=SIZE, anchor=0.0, font="tiro"):
        font, writer = pymupdf.Font(font), pymupdf.TextWriter(self.page.rect)
        y = self.staff.bottom + spaces_below * self.staff.space
        writer.append((x - anchor * font.text_length(text, size), y), text, font, size)
        writer.write_text(self.page)

    def sing(self, syllables, step=2, font="tiro"):
        """One for every `step` notes. A "-" ends a syllable that a hyphen follows."""
        for text, x, following in zip(syllables.split(), self.notes[::step], self.notes[step::step], strict=False):
            self.write(text.rstrip("-"), x, 4, anchor=0.5, font=font)
            if text.endswith("-"):
                self.write("-", (x + following) / 2, 4, anchor=0.5)

    def touching_size(self, first, second, note):
        """The size of type in which two syllables on neighbouring notes meet."""
        width = pymupdf.Font("tiro").text_length(first + second, 1)
        return (self.notes[note + 1] - self.notes[note]) / (width / 2 + 0.04)


def test_a_hyphen_that_opens_a_page_joins_the_word_before_it(tune):
    document = pymupdf.open(tune)
    first, second = map(Setter, document)
    first.sing("Down by the qui- et mead")
    second.sing("ow we walk a- lone")
    second.write("-", second.notes[0] - 16, 4)
    assert sung(read(document).plan) == {(0, 0, 1, False): "Down by the qui- et mead- ow we walk a- lone"}


@pytest.mark.parametrize(
    ("touching", "expected"),
    [
        # As LilyPond sets a word that has no room for its hyphen.
        (("hun", "dred"), "hun- dred"),
        # As Finale lets two words collide.
        (("sun,", "Moo"), "sun, Moo"),
    ],
)
def test_syllables_that_touch_are_parted_and_a_word_gets_its_hyphen_back(tune, touching, expected):
    document = pymupdf.open(tune)
    setter = Setter(document[0])
    size = setter.touching_size(*touching, 1)
    for text, note in (
        *zip(touching, (1, 2), strict=True),
        ("lamps", 5),
        ("are", 7),
        ("lit", 9),
        ("for", 11),
        ("us", 13),
    ):
        setter.write(text, setter.notes[note], 4, size, anchor=0.5)
    assert sung(read(document).plan) == {(0, 0, 1, False): f"{expected} lamps are lit for us"}


def test_the_text_around_the_music_stands_once_and_is_neither_sung_nor_on_a_staff(tune):
    document = pymupdf.open(tune)
    first, second = map(Setter, document)
    left, right, space = first.staff.left, first.staff.right, first.staff.space
    first.write("Words by Anon.", left, -9, 9)
    first.write("arr. for this test", right, -9, 9, anchor=1)
    first.write("* The first note may be sung an octave lower.", left, 7.5, 8)
    second.write("Evening Song", second.staff.left + 200, -7.5, 9)
    poem = ["2. The boats are in, the nets are dry,", "the lamps are lit along the quay"]
    for number, line in enumerate(poem):
        second.write(line, left + 40, 6.5 + 2.6 * number)
        second.write(line.upper()[:22], left + 300, 6.5 + 2.6 * number)
    for setter in (first, second):
        setter.sing("Down by the qui- et mead- ow we walk a- lone")
        setter.write("© 2001 Nobody", 250, (810 - setter.staff.bottom) / space, 8)
    draft = read(document).plan
    assert {name: draft.get(name) for name in ("title", "subtitle", "lyricist", "arranger", "rights")} == {
        "title": "Evening Song",
        "subtitle": None,
        "lyricist": "Words by Anon.",
        "arranger": "arr. for this test",
        "rights": "© 2001 Nobody",
    }
    assert (list(sung(draft)), staff_texts(draft)) == ([(0, 0, 1, False)], [])
    assert [(bar["bar"], bar["text_below"]) for bar in draft["bars"] if "text_below" in bar] == [
        (4, ["* The first note may be sung an octave lower."]),
        (8, ["\n".join(poem), "\n".join(line.upper()[:22].strip() for line in poem)]),
    ]


def test_a_sentence_under_the_staff_is_not_sung_though_it_has_the_lyrics_type(tune):
    document = pymupdf.open(tune)
    first, second = map(Setter, document)
    first.sing("Down by the qui- et mead- ow")
    second.write("play this line twice as loud", second.notes[3] - 3, 4)
    draft = read(document).plan
    assert (sung(draft), staff_texts(draft)) == (
        {(0, 0, 1, False): "Down by the qui- et mead- ow"},
        ["play this line twice as loud"],
    )


def with_codes(document, font_name, ranges="<0000> <FFFF> <2701>"):
    """The font keeps its glyphs and gets another ToUnicode, by default of consecutive signs."""
    xref = next(font[0] for font in document[0].get_fonts() if font_name in font[3])
    stream = int(document.xref_get_key(xref, "ToUnicode")[1].split()[0])
    head = document.xref_stream(stream).partition(b"endcodespacerange")[0]
    body = f"endcodespacerange {ranges.count('<') // 3} beginbfrange {ranges} endbfrange endcmap"
    document.update_stream(stream, head + body.encode())
    return pymupdf.open("pdf", document.tobytes())


@pytest.fixture
def no_names_or_map(monkeypatch):
    monkeypatch.setattr("scorewright.omr.pdf.content.fonts.Code.named", "")
    monkeypatch.setattr("scorewright.omr.pdf.content.fonts.Font.character_map", lambda _: {})


SCRIPTS = {
    "Czech": ("Ti- chý ve- čer nad ře- kou", "tiro", "Times"),
    "Russian": ("Ти- хий ве- чер над ре- кой", "tiro", "Times"),
    "Greek": ("Ή- συ- χο βρά- δυ στη γη", "tiro", "Times"),
    "Japanese": ("静 か な 夜 の 川 に 星", "cjk", "Droid"),
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_scrambled_codes_give_way_to_the_fonts_own_names_and_map(tune, script):
    text, font, name = SCRIPTS[script]
    document = pymupdf.open(tune)
    Setter(document[0]).sing(text, font=font)
    reading = read(with_codes(document, name))
    assert (sung(reading.plan), reading.findings) == ({(0, 0, 1, False): text}, [])


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_font_that_says_nothing_is_read_from_its_shapes_and_that_is_said(tune, script, no_names_or_map):
    text, font, name = SCRIPTS[script]
    document = pymupdf.open(tune)
    Setter(document[0]).sing(text, font=font)
    reading = read(with_codes(document, name))
    assert sung(reading.plan) == {(0, 0, 1, False): text}
    assert ["read from their shapes" in finding.detail for finding in reading.findings] == [True]


def test_cyrillic_at_the_codes_of_accented_latin_letters_is_decoded(tune, no_names_or_map):
    text, document = SCRIPTS["Russian"][0], pymupdf.open(tune)
    Setter(document[0]).sing(text)
    codes = {pymupdf.Font("tiro").has_glyph(ord(letter)): letter.encode("cp1251")[0] for letter in text}
    ranges = " ".join(f"<{glyph:04X}> <{glyph:04X}> <{code:04X}>" for glyph, code in codes.items())
    reading = read(with_codes(document, "Times", ranges))
    assert (sung(reading.plan), reading.findings) == ({(0, 0, 1, False): text}, [])


def test_a_ligature_with_no_text_is_spelled_out(tune, no_names_or_map):
    text, document = "Baﬄ- ed by the ﬁre- light on the snow", pymupdf.open(tune)
    Setter(document[0]).sing(text)
    codes = {pymupdf.Font("tiro").has_glyph(ord(c)): ord(c) if c.isascii() else 0xF500 for c in text}
    ranges = " ".join(f"<{glyph:04X}> <{glyph:04X}> <{code:04X}>" for glyph, code in codes.items())
    assert sung(read(with_codes(document, "Times", ranges)).plan) == {
        (0, 0, 1, False): "Baffl- ed by the fire- light on the snow"
    }


def test_hebrew_is_kept_in_the_order_of_reading(tmp_path):
    song = plan("G4/4'עֶ-' A4'רֶב' B4'שָׁ-' C5'קֵט'", "D5/2'שיר,' C5'טוב'", parts=VOICE, title="שיר ערב")
    draft = read(pymupdf.open(printed(tmp_path, song))).plan
    assert (sung(draft), draft["title"]) == (sung(song), "שיר ערב")


def test_lilyponds_closed_score_has_three_singers_an_elision_a_footnote_and_a_poem():
    reading = read(pymupdf.open(Path(__file__).with_name("hymn_lilypond.pdf")))
    lines = sung(reading.plan)
    assert list(lines) == [(0, 0, 1, True), (0, 0, 2, True), (0, 1, 1, False), (1, 0, 1, True)]
    assert lines[0, 0, 1, True].startswith("1. Ev- ery- thing")
    assert lines[0, 0, 1, True].endswith("glo- ry, and the sil- ver sea~a- round us all._")
    assert lines[1, 0, 1, True] == "Men sing slow- ly far be- low the wa- ter, row- ing home to shore."
    footnote, poem = (bar["text_below"] for bar in reading.plan["bars"] if "text_below" in bar)
    assert (footnote, [column[:7] for column in poem]) == (
        ["1 Or an octave higher, if you can."],
        ["3. When", "5. Row,"],
    )
    assert (reading.plan["rights"], reading.plan["opus"], staff_texts(reading.plan)) == ("© 2001 Nobody", "Op. 3", [])
    assert "the running head “Songs of the Shore” is left out" in [finding.detail for finding in reading.remarks]


@pytest.mark.parametrize(("drop", "verse"), [(6.5, 2), (4, 1)])
def test_a_refrain_keeps_the_verse_that_it_starts_on_while_it_stands_so_low(tune, drop, verse):
    document = pymupdf.open(tune)
    first, second = map(Setter, document)
    first.sing("Down by the sea")
    for setter, words, below in (
        (first, "Out on the hill sing all day long", 6.5),
        (second, "Glory to the morning star", drop),
    ):
        for text, x in zip(words.split(), setter.notes[::3], strict=False):
            setter.write(text, x, below, anchor=0.5)
    assert [key[2] for key, text in sung(read(document).plan).items() if "Glory" in text] == [verse]


def test_a_footer_close_under_the_music_of_each_page_is_no_direction(tune):
    document = pymupdf.open(tune)
    setters = list(map(Setter, document))
    baseline = max(setter.staff.bottom for setter in setters) + 4 * setters[0].staff.space
    for setter in setters:
        setter.write("Songbook", 260, (baseline - setter.staff.bottom) / setter.staff.space)
    document = read(document).plan
    assert (document.get("rights"), staff_texts(document)) == ("Songbook", [])
