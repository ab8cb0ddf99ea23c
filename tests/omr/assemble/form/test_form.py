"""Tempos, rehearsal marks, repeats and metres: other programs' words and signs, set over MuseScore's pages."""

import copy
from itertools import pairwise

import pytest
from support.plans import plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Beam, Box, Glyph, Point, Stroke, Word

TUNE = "C5/4 D5 E5 F5"
SPACE_EM = 2.2
METRES = {
    "3/4": ["C5/8 D5 E5 F5 G5 A5", "C5/4. D5/8 E5/4", "C5/2 D5/4"],
    "6/8": ["C5/8 D5 E5 F5 G5 A5", "C5/4 D5/8 E5/4 F5/8", "C5/4. D5"],
}


def unmetred(time, bars):
    document = plan(*bars)
    document["bars"][0]["time"] = f"({time})"
    return document


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    documents = {time: unmetred(time, bars) for time, bars in METRES.items()}
    documents["plain"] = plan(TUNE, TUNE, TUNE, TUNE, "C5/1")
    documents["plain"]["bars"][1]["repeat"] = "end"
    documents["gap"] = plan(TUNE, "G4/1", "R!hidden", "R!hidden", "C5/1")
    documents["either"] = unmetred("3/4", ["C5/2.", "D5/2.", "E5/2."])
    return printed_symbols(tmp_path_factory.mktemp("printed"), documents)


class Page:
    """A printed line of music, on which words and signs are set. Lengths are in staff spaces."""

    def __init__(self, symbols):
        self.symbols = copy.deepcopy(symbols)
        self.staff = staff = self.symbols.staves[0]
        ends = (
            s for s in symbols.strokes if abs(s.start.y - staff.top) + abs(s.end.y - staff.bottom) < staff.space / 2
        )
        self.barlines = sorted(stroke.start.x / staff.space for stroke in ends)
        self.opening = staff.left / staff.space + 6

    def box(self, left, top, right, bottom):
        space, y = self.staff.space, self.staff.top
        return Box(left * space, y + top * space, right * space, y + bottom * space)

    def write(self, text, x, rise=3, **style):
        """A word in braces is a glyph's name. Returns where the words end."""
        for word in text.split():
            width = 1 if word.startswith("{") else len(word)
            box = self.box(x, -rise - 1.5, x + width, -rise)
            if word.startswith("{"):
                self.symbols.glyphs.append(Glyph(word.strip("{}"), box))
            else:
                self.symbols.words.append(Word(word, box, box.bottom, SPACE_EM * self.staff.space, **style))
            x += width + 0.6
        return x - 0.6

    def draw(self, *corners):
        for one, other in pairwise(corners):
            box = self.box(*min(one, other), *max(one, other))
            self.symbols.strokes.append(Stroke(Point(*box[:2]), Point(*box[2:]), 0.5))

    def read(self):
        reading = assemble([self.symbols])
        self.messages = [finding.detail for finding in reading.findings]
        return reading.plan["bars"]

    def field(self, name):
        return {bar["bar"]: bar[name] for bar in self.read() if name in bar}


@pytest.fixture
def page(printed):
    return Page(printed["plain"][0])


@pytest.mark.parametrize(
    ("text", "tempo"),
    [
        ("{metronome-4} = 120", "4=120"),
        ("Andante ( {metronome-8} {dot} = c. 60 – 66)", "Andante ( 8.=c. 60-66)"),
        ("Slow h=56 rubato", "Slow 2=56 rubato"),
        ("Allegro (M.M. q. = 108)", "Allegro (M.M. 4.=108)"),
        ("♩ ≈ 92", "4=c. 92"),
        ("{metronome-2} 72", "2=72"),
        ("Shuffle 96 bpm", "Shuffle 4=96"),
    ],
)
def test_metronome_marks(page, text, tempo):
    page.write(text, page.opening)
    assert (page.field("tempo"), page.messages) == ({1: tempo}, [])


def test_a_metronome_mark_leaves_the_chord_beside_it(page):
    page.write("{metronome-4} = 160 Cm7", page.opening - 4)
    first = page.read()[0]
    assert first["tempo"] == "4=160"
    assert "!chord:Cm7" in str(first)


def test_a_note_that_was_not_read_is_a_doubt(page):
    page.write("Ä = 84", page.opening)
    assert page.field("tempo") == {1: "4=84"}
    assert page.messages == ["the metronome mark's note was not read, and is taken as a quarter note"]


def test_one_note_that_equals_another_sets_no_speed(page):
    page.write("{metronome-4} = {metronome-4} {dot}", page.opening)
    assert page.field("tempo") == {}
    assert "♩ = ♩" in str(page.read()[0])


@pytest.mark.parametrize(
    ("text", "is_framed"), [("A", True), ("17", True), ("Pre-Chorus 2", True), ("B", False), ("Verse", False)]
)
def test_rehearsal_marks_are_no_chords(page, text, is_framed):
    left = page.barlines[0] - 0.5
    right = page.write(text, left, rise=6, bold=not is_framed)
    if is_framed:
        left, right = left - 0.4, right + 0.4
        page.draw((left, -8), (right, -8), (right, -5.5), (left, -5.5), (left, -8))
    for chord, x in zip(
        ("C", "G7", "Am"), (page.opening + 3, page.barlines[0] + 2, page.barlines[-3] + 2), strict=True
    ):
        page.write(chord, x)
    assert page.field("rehearsal") == {2: text}
    assert str(page.read()).count("!chord") == 3


@pytest.mark.parametrize("at_start", [False, True])
@pytest.mark.parametrize(("text", "times"), [("x4", 4), ("(3x)", 3), ("×5", 5), ("Play 3 times", 3), ("2x only", None)])
def test_repeat_counts(page, text, times, at_start):
    page.write(text, page.opening if at_start else page.barlines[1] - len(text))
    assert page.field("times").get(2) == times
    assert text in str(page.read())


@pytest.mark.parametrize(
    ("label", "volta", "times"),
    [("1.", "1", None), ("1, 2.", "1,2", 3), ("1.-3.", "1,2,3", 4), ("1.3.", "1,3", 4), ("Repeat", "1", None)],
)
def test_endings_and_the_count_that_they_imply(page, label, volta, times):
    left, right = page.barlines[0] + 0.1, page.barlines[1]
    page.draw((left, -3), (left, -5.5), (right, -5.5), (right, -3))
    page.write(label, left + 0.5, rise=3.5)
    assert (page.field("volta"), page.field("times").get(2)) == ({2: volta}, times)


@pytest.mark.parametrize(
    ("text", "jump"),
    [
        ("G7 To Coda", "To Coda"),
        ("G7 To {coda}", "To Coda"),
        ("G7 D.S. al {coda}", "D.S. al Coda"),
        ("G7 D.C. con rep. al Fine", "D.C. al Fine"),
        ("G7 D C", None),
    ],
)
def test_jumps_beside_a_chord(page, text, jump):
    page.write(text, page.barlines[-3] - len(text.replace("{coda}", "C")))
    bars = page.read()
    assert [each for bar in bars for each in [bar.get("jump")] if each] in ([[jump]], [jump], [] if not jump else None)
    assert "!chord:G7" in str(bars)
    assert not page.field("sign")


@pytest.mark.parametrize("name", ["bar-repeat-2", "unknown"])
def test_a_two_bar_repeat_plays_the_two_bars_before(printed, name):
    page = Page(printed["gap"][0])
    x = page.barlines[2]
    page.symbols.glyphs += [
        Glyph(name, page.box(x - 1.5, 1, x + 1.5, 3)),
        Glyph("digit-2", page.box(x - 0.7, -2.5, x + 0.7, -0.5)),
    ]
    assert [[text for text in bar.values() if "=" in str(text)] for bar in page.read()[2:4]] == [
        ["=1 notes"],
        ["=2 notes"],
    ]
    assert page.messages == []


def test_a_bar_repeat_may_be_drawn_as_a_slash_and_two_dots(printed):
    page = Page(printed["gap"][0])
    x = (page.barlines[1] + page.barlines[2]) / 2
    slash = page.box(x - 1, 1, x + 1, 3)
    page.symbols.beams.append(
        Beam(Point(slash.left, slash.bottom), Point(slash.right, slash.top), page.staff.space / 2)
    )
    page.symbols.glyphs += [
        Glyph("dot", page.box(x - 1, 1.3, x - 0.6, 1.7)),
        Glyph("dot", page.box(x + 0.6, 2.3, x + 1, 2.7)),
    ]
    assert "%" in page.read()[2].values()


def test_an_h_bar_may_be_one_character_of_an_unknown_font(printed):
    page = Page(printed["gap"][0])
    x = (page.barlines[1] + page.barlines[2]) / 2
    page.symbols.glyphs.append(Glyph("unknown", page.box(x - 2.5, 1, x + 2.5, 3)))
    page.write("11", x - 1, rise=0.5)
    assert page.field("multirest") == {3: 11}


@pytest.mark.parametrize("time", METRES)
def test_a_metre_that_is_not_printed_is_a_stated_guess(printed, time):
    reading = assemble(printed[time])
    assert reading.plan["bars"][0]["time"] == f"({time})"
    assert [(each.severity, each.detail) for each in reading.findings] == [
        ("note", f"no time signature was found, and {time} is taken from the notes")
    ]


def test_a_metre_that_the_notes_leave_open_is_a_doubt(printed):
    [finding] = assemble(printed["either"]).findings
    assert (finding.severity, finding.detail[-13:]) == ("warning", "it may be 6/8")
