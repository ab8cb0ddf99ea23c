"""Things that people's own lead sheets, hymns, parts and tablatures do, on pages that MuseScore printed."""

from dataclasses import replace

import pytest
from support.plans import compiled, plan
from support.printed_plans import printed_symbols

from scorewright.core.notation.time import QUARTER
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import Box, Point, Stroke, Word

TUNE = "C5/4 B4 A4 G4"
SUNG = "C5/4'Sing' B4'to' A4'the' G4'day'"


def duet(name, short_name, upper=TUNE, lower="C3/1"):
    parts = [
        {"id": "a", "name": name, "short_name": short_name, "instrument": "flute"},
        {"id": "b", "name": "Cello", "short_name": "Vc."},
    ]
    music = {"a": upper, "b": lower}
    return plan(music, music | {"starts": "line"}, parts=parts)


def flute(*bars):
    return plan(*({"f": bar} for bar in bars), parts=[{"id": "f", "name": "Flute"}], part_name="Flute")


FRETS = " ".join(f"{pitch}/4!string:1!fret:{fret}" for pitch, fret in (("D5", 10), ("E5", 12), ("D5", 10), ("B4", 7)))
PLANS = {
    "piccolo": duet("Flute", "Picc."),
    "soloist": duet("Soprano Solo", "Vo.", SUNG),
    "sung": duet("Soprano", "S.", SUNG),
    "to piccolo": flute(
        TUNE, "r/1!tech'To Picc.'", "R", TUNE, "C5/2 r!tech'to Flute'", TUNE, "r/1!tech'To Oboe'", TUNE
    ),
    "cue": plan("R", "C6/4!text^'tpt' C6 C6 C6", *[TUNE] * 6, title="Song"),
    "split": plan(
        TUNE,
        {"s": "C5/4 B4 A4", "length": "3/4", "barline": "none"},
        {"s": "G4/4", "length": "1/4", "starts": "line"},
        TUNE,
    ),
    "tick": plan({"s": TUNE, "barline": "tick"}, TUNE, TUNE),
    "small": plan(TUNE, "C5/8!small D5!small E5!small F5!small r/2", TUNE),
    "halves": plan(*["B4/2!head:slash!stem:none B4!head:slash!stem:none B4!head:slash!stem:none"] * 2, time="3/2"),
    "triplets": plan(
        "C5/4!finger:1 3:2{C5/8 D5 E5} 3:2{C5/4 D5 E5}", "C5/4!finger:3 D5!finger:1 E5!finger:2 F5!finger:1"
    ),
    "strummed": plan(
        {"u": "[G4 C4 E4 A4]/2 [G4 C4 E4 C5]"}, parts=[{"id": "u", "name": "", "instrument": "ukulele tablature"}]
    ),
    "duet": plan(*[{"a": TUNE, "b": "C3/1"}] * 4, parts=duet("Flute", "Fl.")["parts"]),
    "plain": plan(*[TUNE] * 4),
    "frets": plan({"g": FRETS}, parts=[{"id": "g", "instrument": "guitar tablature"}]),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return {name: each[0] for name, each in printed_symbols(tmp_path_factory.mktemp("everyday"), PLANS).items()}


def read(page):
    return compiled(assemble([page]).plan).score


def events(score):
    return [event for bar in score.bars for voice in bar.staves[0].voices for event in voice]


def changes(score):
    marks = ((bar.number, mark) for bar in score.bars for _, mark in bar.staves[0].directions)
    return [(number, mark.value) for number, mark in marks if mark.name == "instrument"]


def test_a_flute_that_goes_on_as_a_piccolo_is_one_part(pages):
    score = read(pages["piccolo"])
    assert ([part.instrument.name for part in score.parts], changes(score)) == (["flute", "cello"], [(2, "piccolo")])


def test_words_change_the_instrument_at_the_next_notes(pages):
    assert changes(read(pages["to piccolo"])) == [(4, "piccolo"), (6, "flute")]


def test_a_soloist_may_go_on_as_a_plain_voice(pages):
    assert [part.instrument.name for part in read(pages["soloist"]).parts] == ["soprano", "cello"]


def test_the_name_over_a_cue_is_not_the_parts(pages):
    assert "part_name" not in assemble([pages["cue"]]).plan


def test_a_bar_that_is_split_over_two_lines_keeps_its_line_break(pages):
    reading = assemble([pages["split"]])
    bars = compiled(reading.plan).score.bars
    assert [(bar.length // QUARTER, bar.starts) for bar in bars][1:3] == [(3, ""), (1, "line")]
    assert (bars[1].barline, reading.findings) == ("none", [])


def test_a_tick_is_a_barline(pages):
    assert [bar.barline for bar in read(pages["tick"]).bars][:2] == ["tick", ""]


def test_small_notes_before_a_rest_are_no_grace_notes(pages):
    assert not any(event.grace for event in events(read(pages["small"])))


def test_lyrics_far_under_their_staff_are_sung_if_the_system_goes_on(pages):
    page = pages["sung"]
    first, space = page.staves[0], page.staves[0].space
    # The rest of the page moves down, to make room.
    cut, drop = first.bottom + 0.5 * space, 8 * space

    def moved(box):
        return box._replace(top=box.top + drop * (box.top > cut), bottom=box.bottom + drop * (box.bottom > cut))

    def lowered(point):
        return point._replace(y=point.y + drop * (point.y > cut))

    page = replace(
        page,
        staves=[first, *(replace(s, top=s.top + drop, bottom=s.bottom + drop) for s in page.staves[1:])],
        glyphs=[g if g.box.y < cut else replace(g, box=moved(g.box)) for g in page.glyphs],
        words=[w if w.box.y < cut else replace(w, box=moved(w.box), baseline=w.baseline + drop) for w in page.words],
        strokes=[
            s if s.end.y < cut + 2 * space else replace(s, start=lowered(s.start), end=lowered(s.end))
            for s in page.strokes
        ],
    )
    assert sum(len(event.lyrics) for event in events(read(page))) == 8


def test_a_number_over_a_barline_is_no_fingering(pages):
    page = pages["plain"]
    staff = page.staves[0]
    space, top = staff.space, staff.top
    lines = [s.start.x for s in page.strokes if abs(s.start.y - top) + abs(s.end.y - staff.bottom) < space / 2]
    x = min(x for x in lines if x > staff.left + space)
    head = min((g.box for g in page.glyphs if g.name == "head-black" and g.box.x > x), key=lambda box: box.x)

    def fingerings(left):
        box = Box(left, top - 1.4 * space, left + 0.7 * space, top - 0.4 * space)
        score = read(replace(page, words=[*page.words, Word("2", box, box.bottom, 1.5 * space)]))
        return [mark.value for event in events(score) for note in event.notes for mark in note.marks]

    assert (fingerings(head.left), fingerings(x + 0.25 * space)) == (["2"], [])


def test_frets_that_touch_are_parted(pages):
    page = pages["frets"]
    frets = sorted((word for word in page.words if word.text.isdecimal()), key=lambda word: word.box.left)[-4:]
    joined = replace(frets[0], text="1012107", box=frets[0].box._replace(right=frets[-1].box.right), extents=())
    score = read(replace(page, words=[joined, *(word for word in page.words if word not in frets)]))
    marks = (mark for event in events(score) for note in event.notes for mark in note.marks)
    assert [mark.value for mark in marks if mark.name == "fret"] == ["10", "12", "10", "7"]


def test_hollow_slashes_are_beats_in_a_metre_of_half_notes(pages):
    reading = assemble([pages["halves"]])
    assert ([event.value for event in events(compiled(reading.plan).score)], reading.findings) == (["2"] * 6, [])


def test_upright_threes_are_triplets_and_not_fingerings_too(pages):
    page = pages["triplets"]
    score = read(replace(page, words=[replace(word, italic=False) for word in page.words]))
    fingers = [mark.value for event in events(score) for note in event.notes for mark in note.marks]
    assert (sum(bool(event.tuplets) for event in events(score)), fingers) == (6, ["1", "3", "1", "2", "1"])


def test_four_strings_that_are_strummed_are_a_ukuleles(pages):
    assert read(pages["strummed"]).parts[0].instrument.name == "ukulele"


def barlines(page, staff):
    crossing = (s for s in page.strokes if s.start.y < staff.top + 1 and staff.bottom - 1 < s.end.y)
    heads = [glyph.box for glyph in page.glyphs if glyph.name.startswith("head")]
    return sorted({s.start.x for s in crossing if not any(h.left - 1 < s.start.x < h.right + 1 for h in heads)})


@pytest.mark.parametrize(("staff", "rise", "label", "volta"), [(1, 3, "1.", "1"), (0, 15, "1.", "1"), (1, 3, "3", "")])
def test_an_ending_over_a_lower_staff_or_far_up(pages, staff, rise, label, volta):
    page = pages["duet"]
    under, (left, right) = page.staves[staff], barlines(page, page.staves[0])[1:3]
    space, y = under.space, under.top - rise * under.space
    bracket = [Stroke(Point(left, y), end, 0.5) for end in (Point(right, y), Point(left, y + 1.8 * space))]
    box = Box(left + 0.4 * space, y + 0.4 * space, left + 1.8 * space, y + 1.8 * space)
    page = replace(page, strokes=page.strokes + bracket, words=[*page.words, Word(label, box, box.bottom, 2 * space)])
    assert assemble([page]).plan["bars"][1].get("volta", "") == volta


def test_barlines_go_on_where_one_staff_has_stopped(pages):
    page = pages["duet"]
    upper, lower = page.staves
    end = barlines(page, upper)[2] + 1

    def is_kept(x, y):
        return x < end or y < upper.bottom + 3 * upper.space

    page = replace(
        page,
        staves=[upper, replace(lower, right=end)],
        glyphs=[glyph for glyph in page.glyphs if is_kept(glyph.box.x, glyph.box.y)],
        strokes=[stroke for stroke in page.strokes if is_kept(*stroke.start)],
    )
    assert len(assemble([page]).plan["bars"]) == 4


def test_credits_that_are_flush_right_and_close_over_the_staff(pages):
    page = pages["plain"]
    staff = page.staves[0]

    def ending_at(text, right, rise, size):
        baseline, em = staff.top - rise * staff.space, size * staff.space
        return Word(text, Box(right - 0.5 * em * len(text), baseline - 0.7 * em, right, baseline), baseline, em)

    middle = staff.right - 25 * staff.space
    words = [
        ending_at("Evensong", middle, 8, 4),
        ending_at("Hymn", middle, 3.5, 3),
        ending_at("Tallis", staff.right, 2, 2),
    ]
    found = assemble([replace(page, words=words)]).plan
    assert [found.get(role) for role in ("title", "subtitle", "composer")] == ["Evensong", "Hymn", "Tallis"]
