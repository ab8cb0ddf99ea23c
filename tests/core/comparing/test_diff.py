import random

import pytest
from support.plans import compiled, musicxml, plan

from scorewright.core.comparing.diff import describe_differences, diff_scores
from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.musicxml.write import write_musicxml

TUNE = ["(C4/4 D4) E4 F4", "G4/2 A4", "(B4/4 A4 G4) F4", "E4/2. D4/4", "C4/1"]
DUO = [{"id": "fl", "name": "Flute"}, {"id": "vc", "name": "Cello"}]


def score(document):
    result = compiled(document)
    assert result.errors == []
    return result.score


def lines(before, after):
    return list(map(str, diff_scores(score(before), score(after))))


def with_bar(number, bar, tune=TUNE):
    return plan(*tune[: number - 1], bar, *tune[number:])


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (with_bar(2, "G4/2 B4"), "bar 2, s, notes: G4/2 A4 -> G4/2 B4"),
        (with_bar(2, "G4/2 Bbb4"), "bar 2, s, notes: G4/2 A4 -> G4/2 Bbb4"),
        (with_bar(2, "(G4/2 A4)"), "bar 2, s, marks: G4/2 A4 -> (G4/2 A4)"),
        (with_bar(2, "G4/2'la' A4!p"), "bar 2, s, marks: G4/2 A4 -> G4/2'la' A4!p"),
        (with_bar(2, {"s": ["G4/2 A4", "C4/1"]}), "bar 2, s, notes: G4/2 A4 -> G4/2 A4 & C4/1"),
        (with_bar(2, {"s": TUNE[1], "repeat": "end"}), "bar 2, repeat added: end"),
        (with_bar(2, {"s": TUNE[1], "tempo": "Adagio"}), "bar 2, tempo added: Adagio"),
        (with_bar(2, "!clef:alto G4/2 A4"), "bar 2, s, clef: treble -> alto"),
        (with_bar(2, {"s": TUNE[1], "time": "2/2"}), "bar 2, time: 4/4 -> 2/2"),
        (plan(*TUNE, title="Air"), "title added: Air"),
        (plan("R", *TUNE), "bar 1 added: R"),
        (plan(*TUNE, "D4/1", "R"), "bars 6-7 added: s: D4/1 | R"),
        (plan(TUNE[0], *TUNE[3:]), "old bars 2-3 removed: s: G4/2 A4 | s: (B4/4 A4 G4) F4"),
    ],
)
def test_one_edit_is_one_difference(after, expected):
    assert lines(plan(*TUNE), after) == [expected]


def test_a_changed_bar_beside_an_inserted_one_is_known_by_its_likeness():
    assert lines(plan(*TUNE), plan(*TUNE[:2], "C5/1", "(B4/4 A4 G4) E4", *TUNE[3:])) == [
        "bar 3 added: s: C5/1",
        "bar 4 (was 3), s, notes: (B4/4 A4 G4) F4 -> (B4/4 A4 G4) E4",
    ]


def test_a_new_key_shows_the_pitches_that_it_changes():
    assert lines(plan(*TUNE), with_bar(3, {"s": TUNE[2], "key": 1})) == [
        "bar 3, key: 0 -> 1",
        "bar 3, s, notes: (B4/4 A4 G4) F4 -> (B4/4 A4 G4) F#4",
    ]


def test_engraving_and_the_side_of_a_barline_are_no_difference():
    before = plan("[C4 E4]/8!stacc!accent D4 E4 F4 G4/2!p !clef:bass", "C3/1")
    after = plan("<[E4 C4]/8!accent!stacc D4!stem:down> <E4 F4> G4/2!p^", "!clef:bass C3/1")
    assert lines(before, after) == []


def test_parts_are_matched_by_their_music_and_names():
    bars = [{"fl": "C5/2 D5", "vc": "C3/1", "tempo": "Lento"}, {"fl": "E5/1", "vc": "G2/4 A2 B2/2"}]
    before = plan(*bars, parts=DUO)
    assert lines(before, plan(*bars, parts=DUO[::-1])) == ["order of parts: fl, vc -> vc, fl"]
    assert lines(before, plan(*bars, parts=[{"id": "ob", "name": "Oboe"}, *DUO])) == ["ob, part added: Oboe (oboe)"]
    alone = [{key: value for key, value in bar.items() if key != "fl"} for bar in bars]
    assert lines(before, plan(*alone, parts=DUO[1:])) == ["fl, part removed: Flute (flute)"]
    assert lines(before, plan(*bars, parts=[{"id": "fl", "name": "Violin"}, DUO[1]])) == [
        "fl, name: Flute -> Violin",
        "fl, instrument: flute -> violin",
    ]


def test_a_score_equals_its_own_musicxml_and_is_left_as_it_was():
    document = plan({"s": "(C4/8!p!< D4 3:2{E4/8 F4 G4}) [A4 C5]/2~!end", "key": "Bb major"}, "[A4 C5]/1!fermata")
    original = score(document)
    written = write_musicxml(original)
    assert diff_scores(original, read_musicxml(musicxml(document), "a")[0]) == []
    assert write_musicxml(original) == written


@pytest.mark.parametrize("seed", range(8))
def test_scattered_edits_in_repetitive_music_are_each_found_once(seed):
    chance = random.Random(seed)
    figures = [" ".join(f"{chance.choice('CDEFGAB')}4/4" for _ in range(4)) for _ in range(12)]
    before = [figures[n % 12] for n in range(120)]
    after = list(before)
    removed, changed, inserted = (start + chance.randrange(20) for start in (90, 50, 10))
    del after[removed : removed + 3]
    after[changed] += "!accent"
    after[inserted:inserted] = ["C6/1"] * 5
    found = diff_scores(score(plan(*before)), score(plan(*after)))
    assert [(d.what, d.change, d.old_bar, d.count) for d in found] == [
        ("bars", "added", inserted + 1, 5),
        ("marks", "changed", changed + 1, 1),
        ("bars", "removed", removed + 1, 3),
    ]
    assert describe_differences(found, 1)[1:] == ["and 2 more"]


@pytest.mark.parametrize(
    ("key", "tune", "interval"),
    [
        (2, "D4/4!chord:D7/F# E4 G#4 A4", "M2"),
        (3, "A3/4!chord:A7/C# B3 D#4 E4", "-m3"),
        (0, "C5/4!chord:C7/E D5 F#5 G5", "P8"),
    ],
)
def test_a_transposition_is_said_once_and_hides_nothing_else(key, tune, interval):
    before = plan(*["C4/4!chord:C7/E D4 F#4 G4"] * 3)
    first, second = lines(before, plan({"key": key, "s": tune}, f"{tune}'la'", tune))
    assert first.startswith(f"transposed by {interval};")
    assert second == f"bar 2, s, marks: {tune} -> {tune}'la'"
