from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorewright.core.language.marks import format_mark, parse_mark
from scorewright.core.language.parser import parse_voice
from scorewright.core.language.text import format_lyrics
from scorewright.core.notation.marks import Mark
from scorewright.core.notation.time import QUARTER
from scorewright.core.score.model import Lyric

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def voice(text):
    parsed = parse_voice(text, QUARTER)
    assert parsed.faults == []
    return parsed


def rhythm(text):
    return " ".join(f"{Fraction(e.onset, QUARTER)}+{Fraction(e.length, QUARTER)}" for e in voice(text).events)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C4/4. D4 E4/8", "0+3/2 3/2+3/2 3+1/2"),
        ("@2.5 C4/8 @3+1/3 D4", "3/2+1/2 7/3+1/2"),
        ("3:2{C4/8 3:2{D4/16 E4 F4} G4/8}", "0+1/3 1/3+1/9 4/9+1/9 5/9+1/9 2/3+1/3"),
        ("C4/2 grace{D4/16} E4 after{F4}", "0+2 2+0 2+2 4+0"),
        ("trem3{C4/2 E4}", "0+1 1+1"),
        ("C4/breve..", "0+14"),
    ],
)
def test_rhythm(text, expected):
    assert rhythm(text) == expected


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("F♯4/4 B♭3 E♮4 Gx4", "F#4/4 Bb3 En4 G##4"),
        ("C4/4( D4 E4)", "(C4/4 D4 E4)"),
        ("C4~/4\t\r\n C4", "C4/4~ C4"),
        ("C4/4‘la’!text“dolce” D4\u00a0E4", "C4/4'la'!text'dolce' D4 E4"),
        ("C4/4’l’an’!text„dolce“", "C4/4'l’an'!text'dolce'"),
        ("C4/4!staccato!3!pizz", "C4/4!stacc!finger:3!tech'pizz.'"),
        ("3{C4/8 D4 E4}", "3:2{ C4/8 D4 E4 }"),
        ("!p C4/4", "C4/4!p"),
    ],
)
def test_other_ways_of_typing_mean_the_same(typed, plain):
    def meaning(text):
        parsed = voice(text)
        heads = [[(n.step, n.accidental, n.octave, n.tie, n.marks) for n in event.notes] for event in parsed.events]
        return heads, [(e.onset, e.length, e.marks, e.lyrics) for e in parsed.events], parsed.directions

    assert meaning(typed) == meaning(plain)


@pytest.mark.parametrize(
    ("text", "token", "remedy"),
    [
        ("C4/4 c4", "c4", "capitals"),
        ("H4/4", "H4/4", "German H"),
        ("F4#/4", "F4#/4", "before the octave"),
        ("C/4", "C/4", "needs an octave"),
        ("C4", "C4", "needs its value"),
        ("C4/12", "C4/12", "triplets"),
        ("C4/4!stac", "C4/4!stac", "did you mean !stacc"),
        ("C4/4 !stacc", "!stacc", "no space"),
        ("C4/4!head:blob", "C4/4!head:blob", "use one of x"),
        ("C4/4!chord:X7", "C4/4!chord:X7", "start with a root"),
        ("C4/4'open", "C4/4'open", "quote is not closed"),
        ("[C4/4 E4]", "[C4/4", "one value"),
        ("[C4 E4", "[C4 E4", "end it with ]"),
        ("3:2{C4/8 D4", "3:2{", "end it with }"),
        ("5{C4/8}", "5{C4/8}", "5:4"),
        ("C4/2 @2 D4", "D4", "another voice"),
        ("R C4/4", "C4/4", "alone in its voice"),
        ("C4/4 | D4", "|", "its own entry"),
        ("C4/4'a\x00b'", "C4/4'a\x00b'", "control character"),
    ],
)
def test_a_fault_names_its_token_and_remedy(text, token, remedy):
    fault = parse_voice(text, QUARTER).faults[0]
    assert fault.token == token
    assert remedy in fault.message


def test_every_fault_comes_in_one_pass():
    faults = parse_voice("C4/3!oops d4 E4/4!bad F4", QUARTER).faults
    assert [fault.token for fault in faults] == ["C4/3!oops", "C4/3!oops", "d4", "E4/4!bad"]


def test_apostrophes_in_syllables_need_no_escape():
    events = voice("B3/4'Stell'!'!p C4'hab'' D4'l'an-' E4''Tis' F4'月|لا_'").events
    assert [[lyric.syllables[0] for lyric in event.lyrics] for event in events] == [
        ["Stell'!"],
        ["hab'"],
        ["l'an"],
        ["'Tis"],
        ["月", "لا"],
    ]


_PIECES = [
    *[
        "C4",
        "D#5",
        "r",
        "R",
        "s",
        "/4",
        "/8.",
        "/0",
        "[",
        "]",
        "(",
        ")",
        "<",
        ">",
        "{",
        "}",
        "~",
        "@2",
        "@",
        "3:2{",
        "0:0{",
        "grace{",
        "after{",
        "trem2{",
        "!",
        "!p",
        "!<",
        "!end",
        "2f3",
    ]
]
_PIECES += [" ", " ", "'", "'la'", "!text", "!clef:", "!key:", "!tempo'4=0'", "!staff:2", "\\", "/", "."]


@seeded
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_any_text_gives_notes_or_messages(text):
    parsed = parse_voice(text, QUARTER)
    assert all(";" in fault.message or "," in fault.message for fault in parsed.faults)
    assert parsed.faults or all(event.length >= 0 and event.end <= parsed.end for event in parsed.events)


_words = st.text("ab '\"\\|~-_!)<&", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@seeded
@given(_words, _words, st.booleans())
def test_any_words_survive_quoting(text, syllable, hyphen):
    mark, lyrics = Mark("text", text), (Lyric(2, (syllable, "e"), hyphen),)
    assert parse_mark(format_mark(mark)) == mark
    parsed = voice(f"(C4/4{format_lyrics(lyrics)}{format_mark(mark)}) D4'x'")
    assert (parsed.events[0].lyrics, parsed.directions[0].mark) == (lyrics, mark)
