"""The instruments that are chosen for pages that MuseScore and LilyPond printed."""

from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from support.plans import compiled, plan
from support.printed_plans import printed_symbols

from scorewright.omr.assemble.piece import assemble
from scorewright.omr.drafts.draft_header import settle_header
from scorewright.omr.model.symbols import Box, Word
from scorewright.omr.pdf.page import read_symbols

TUNE = "C5/4 B4 A4 G4"
SUNG = "C5/4'Sing' B4'to' A4'the' G4'day'"
UPPER = "[E4 C5]/4'Sing' [D4 B4]'to' [C4 A4]'the' [D4 G4]'day'"
LOWER = "[C3 G3]/4 [D3 G3] [F3 A3] [G2 B3]"
LINE = "C3/4 G2 A2 B2"
RUNNING = "C3/8 G3 E3 G3 C3 G3 E3 G3"
CHORDS = "C5/4!chord:C B4 A4!chord:F G4"
DRUMS = "C5/4 C5 C5 C5"


def score(*parts, groups=(), keys=None, **header):
    """Two bars. A part is its printed name, its clefs and each staff's music, and is printed as it is written."""
    entries, music = [], {}
    for number, (name, clefs, *staves) in enumerate(parts):
        instrument = "drum set" if clefs == "percussion" else "piano"
        entries.append({"id": f"p{number}", "name": name, "instrument": instrument, "clefs": clefs.split()})
        ids = [f"p{number}.{n + 1}" for n in range(len(staves))] if len(staves) > 1 else [f"p{number}"]
        music |= dict(zip(ids, staves, strict=True))
    first = music | {"key": {f"p{n}": key for n, key in enumerate(keys)}} if keys else music
    brackets = [{"parts": [f"p{top}", f"p{bottom}"], "symbol": symbol} for symbol, top, bottom in groups]
    return plan(first, music, parts=entries, groups=brackets, **header)


BRACKET = [("bracket", 0, 1)]
PIANO = ("Piano", "treble bass", TUNE, RUNNING)
# The score, and its instruments. A question mark says that the draft states the instrument as assumed.
CASES = {
    "stacked voices": (score(("S\nA", "treble", UPPER), ("T\nB", "bass", LOWER), groups=BRACKET), "women, men"),
    "unnamed hymn": (score(("", "treble", UPPER), ("", "bass", LOWER), groups=BRACKET), "voice?, voice?"),
    "braced hymn": (score(("", "treble bass", UPPER, LOWER)), "voice?, voice?"),
    "piano with words": (score(("", "treble bass", SUNG, RUNNING)), "piano?"),
    "song under one brace": (score(("", "treble treble bass", SUNG, "[C4 E4 G4]/1", RUNNING)), "voice?, piano?"),
    "voice and bass line": (score(("", "treble", SUNG), ("", "bass", "C3/1")), "voice?, piano?"),
    "exercise": (score(("Alto", "treble", TUNE), ("Bass", "bass", LINE)), "alto, bass"),
    "trio": (
        score(("Piano", "treble", CHORDS), ("Bass", "bass", LINE), ("Drums", "percussion", DRUMS)),
        "piano, bass guitar?, drum set",
    ),
    "strings": (
        score(("Violon", "treble", TUNE), ("Alto", "alto", "C4/1"), ("Vc.", "bass", LINE), ("Bass", "bass", LINE)),
        "violin, viola?, cello, double bass?",
    ),
    "brass": (
        score(("Trombone", "bass", LINE), ("Euphonium", "treble", TUNE), ("Bass", "bass", LINE), keys=(-2, 0, -2)),
        "trombone, euphonium treble clef?, tuba?",
    ),
    "saxophones": (
        score(("Alto 1", "treble", TUNE), ("Tenor 1", "treble", TUNE), PIANO, keys=(2, 1, -1)),
        "alto saxophone?, tenor saxophone?, piano",
    ),
    "band part": (plan({"s": TUNE, "rehearsal": "A"}, TUNE, part_name="Alto 2", title="Blues"), "alto saxophone?"),
    "B flat lead sheet": (plan(CHORDS, TUNE, part_name="B♭", title="Blues"), "clarinet in Bb?"),
    "E flat lead sheet": (plan(CHORDS, TUNE, part_name="Eb Instruments", title="Blues"), "alto saxophone?"),
    "the piece's key": (plan(CHORDS, TUNE, subtitle="Eb", title="Blues"), "piano?"),
    "named by key": (score(("Eb", "treble", TUNE), PIANO, keys=(2, -1)), "alto saxophone?, piano"),
    "clarinet by key": (score(("Clarinet", "treble", TUNE), PIANO, keys=(0, 3)), "clarinet in A?, piano"),
    "unnamed by key": (score(("", "treble", TUNE), ("", *PIANO[1:]), keys=(1, -1)), "clarinet in Bb?, piano?"),
    "pedal under the brace": (score(("", "treble bass", TUNE, RUNNING), ("", "bass", "C2/1")), "organ?"),
    "named pedal": (score(("Orgel", "treble bass", TUNE, RUNNING), ("Pedal", "bass", "C2/1")), "organ"),
    "heading": (
        score(("", "treble", TUNE), ("", "treble bass", TUNE, RUNNING), title="Sonata for Oboe and Harpsichord"),
        "oboe?, harpsichord?",
    ),
    "another work's heading": (score(("", "treble", TUNE), title="Air", subtitle="from a Concerto for Horn"), "piano?"),
    "concert pitch": (score(("Clarinet in Bb", "treble", TUNE), PIANO), "clarinet in Bb, piano"),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return printed_symbols(tmp_path_factory.mktemp("players"), {name: each for name, (each, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_instruments(pages, name):
    reading = assemble(pages[name])
    assumed = settle_header(reading)
    parts = compiled(reading.plan).score.parts
    assert ", ".join(part.instrument.name + "?" * (part.id in assumed) for part in parts) == CASES[name][1]


@pytest.mark.parametrize(("name", "semitones"), [("concert pitch", 0), ("clarinet by key", -3)])
def test_keys_tell_whether_a_score_is_transposed(pages, name, semitones):
    clarinet = compiled(assemble(pages[name]).plan).score.parts[0]
    assert clarinet.instrument.transposition.chromatic == semitones


def test_a_transposition_that_is_guessed_needs_a_look(pages):
    reading = assemble(pages["unnamed by key"])
    settle_header(reading)
    assert [each.staff for each in reading.findings if each.kind == "instrument" and each.needs_a_look] == [1]


def with_margin(page, text):
    staff = page.staves[0]
    middle, space = (staff.top + staff.bottom) / 2, staff.space
    box = Box(staff.left - 6 * space, middle - space, staff.left - space, middle + space)
    return replace(page, words=[*page.words, Word(text, box, box.bottom, 2 * space, False, False)])


@pytest.mark.parametrize("text", ["Intro", "Verse 2", "Chorus", "Var. III"])
def test_a_section_in_the_margin_stays_text(pages, text):
    result = compiled(assemble([with_margin(pages["another work's heading"][0], text)]).plan).score
    assert [(part.name, part.instrument.name) for part in result.parts] == [("", "piano")]
    assert [(onset, mark.value) for onset, mark in result.bars[0].staves[0].directions] == [(0, text)]


def from_lilypond(page):
    document = pymupdf.open(Path(__file__).with_name("players_lilypond.pdf"))
    return compiled(assemble([read_symbols(document[page], "1")]).plan).score


def playing(result):
    """For each part, its instrument and the bars in which it has notes."""

    def plays(bar, part):
        return any(event.notes for voice in bar.staves[part.first_staff].voices for event in voice)

    return [(part.instrument.name, [bar.number for bar in result.bars if plays(bar, part)]) for part in result.parts]


def test_unnamed_voices_keep_their_parts_where_others_are_hidden():
    assert playing(from_lilypond(0)) == [
        *(("voice", [1, 4]), ("voice", [2, 4]), ("voice", [4, 5]), ("voice", [3, 4])),
        ("piano", [1, 2, 3, 4, 5]),
    ]


def test_a_staff_that_first_appears_later_has_one_part_in_its_place():
    assert playing(from_lilypond(1)) == [
        *(("flute", [1, 3]), ("clarinet in A", [2, 3]), ("horn in D", [1, 3])),
        *(("violin", [1, 3]), ("violin", [1, 2]), ("viola", [1, 2, 3]), ("cello", [1, 2, 3])),
    ]


def test_a_bass_part_with_one_clef_and_words_in_its_margin():
    result = from_lilypond(2)
    assert [(part.name, part.instrument.name) for part in result.parts] == [("", "bass guitar")]
    words = [mark.value for bar in result.bars for _, mark in bar.staves[0].directions if mark.name == "tech"]
    assert words == ["Intro", "Verse 1", "Last time"]
