"""What a musician reads of each dispute, against pages that MuseScore printed."""

import re

import pytest
from support.plans import compiled
from support.proofreading import SONG, changed, reordered

from scorewright.core.notation.signs import parse_clef
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.model.plain_words import clef_words, pitch_words, value_words
from scorewright.omr.verify.evidence.gather import gather_evidence
from scorewright.omr.verify.proofread import proofread

PLAN_CODE = re.compile(r"plan|`|!|[A-G][#b]?\d|/\d|\bpf\b|\bfl\b")


@pytest.fixture(scope="module")
def said(song):
    evidence = gather_evidence(Workdir.open(song), range(1, 9))

    def plain(document):
        return [each.plain for each in proofread(compiled(document).score, evidence.piece, evidence.printed).disputes]

    return plain


@pytest.mark.parametrize(
    ("bar", "fields", "words"),
    [
        (1, {"fl": "D5/4!p E5 A5/8 G5 A5/4"}, "beat 3: the page has F sharp, the score A"),
        (8, {"fl": "D6/2.!fermata"}, "beat 1: the page has D an octave lower than the score"),
        (1, {"pf.1": "[D4 A4]/2 [E4 G4]"}, "beat 1: the page has F sharp, which the score lacks"),
        (1, {"pf.2": "[D3 F3]/2 A2"}, "beat 1: the score has F sharp, which is not on the page"),
        (2, {"fl": "(B5/4. A5/8) G5/4!stacc G5"}, "beat 3: the page has G sharp, the score G natural"),
        (
            7,
            {"pf.1": ["F5/2", "r/4 C5 A#4"]},
            "voice 1, beat 1: the page has a dotted half F sharp, the score a half F sharp",
        ),
        (2, {"pf.1": ["A4/4 B4 C5/2", "@2 G4/4 E4/2"]}, "A has two stems on the page"),
        (3, {"fl": "Cn5/8 r D5/4 slash{F5/8} E5/2~"}, "the page has an eighth rest where the score has none"),
        (5, {"pf.1": "D6/4 E6 F6 G6"}, "beat 1: the page has an octave line that the score lacks"),
        (7, {"pf.1": ["F5/2.", "r/8 C5/4 @3 A#4"]}, "is printed in line with"),
        (1, {"fl": "D5/4 E5 F5/8 G5 A5/4"}, "the page has the dynamic p, which the score lacks"),
        (2, {"fl": "B5/4. A5/8 G#5/4 G5"}, "beat 3: the page has a staccato, which the score lacks"),
        (1, {"pf.2": "D3/2~ D3"}, "beat 1: the score ties D, and the page does not"),
        (4, {"repeat": None}, "a repeat sign at the end of this bar"),
        (4, {"pf.2": "B2/2 E4/4 G4"}, "the page has a treble clef, the score a bass clef, up to bar 5"),
    ],
)
def test_a_slip_is_told_without_plan_code(said, bar, fields, words):
    accounts = said(changed(SONG, {bar: fields}))
    assert any(words in account for account in accounts), accounts
    assert not any(map(PLAN_CODE.search, accounts)), accounts


def test_so_are_miscounted_bars_and_a_lost_part(said):
    assert said(reordered(SONG, [1, 3, 4, 5, 6, 7, 8])) == [
        "before this bar the score lacks a bar, printed in system 1 of page 1"
    ]
    piano = changed(SONG, {number: {"fl": None} for number in range(1, 9)}) | {"parts": SONG["parts"][1:]}
    assert said(piano)[0] == "the music on staff 1 in system 1 of page 1 is in no part of the score"


def test_other_bars_are_named_as_musescore_numbers_them(said):
    with_pickup = changed(SONG, {1: {"length": "pickup"}})
    assert said(reordered(with_pickup, [1, 2, 2, 3, 4, 5, 6, 7, 8])) == ["bar 2 is in the score twice"]
    assert said(changed(with_pickup, {1: {"key": {"*": 2, "fl": 1}}})) == [
        "the page's key has 2 sharps, the score's 1 sharp, up to bar 7"
    ]


def test_rare_signs_have_words_too():
    assert [pitch_words("B", -2), pitch_words("E", -0.5)] == ["B double flat", "E quarter flat"]
    assert [value_words("32", 2), value_words("breve", 0, "rest")] == ["a double-dotted 32nd note", "a breve rest"]
    assert clef_words(parse_clef("treble8vb")) == "a treble clef with an 8 below"
    assert clef_words(parse_clef("F5")) == "an F clef on line 5"
