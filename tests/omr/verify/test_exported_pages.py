"""Slips in a plan, against pages that MuseScore printed from the right one."""

import random

import pytest
from support.plans import compiled, saved
from support.proofreading import SONG, changed, findings, prepared, reordered
from support.random_music import random_plan

from scorewright.core.notation.pitch import moved
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.verify.evidence.gather import gather_evidence
from scorewright.omr.verify.proofread import proofread
from scorewright.pipeline.api import verify

BAND = {
    "parts": [
        {"id": "cl", "name": "Clarinet in Bb"},
        {"id": "vn", "name": "Violin"},
        {"id": "dr", "name": "Snare drum"},
        {"id": "gt", "name": "Guitar", "clefs": ["tab"]},
    ],
    "hide_empty_staves": True,
    "bars": [
        {
            "bar": 1,
            "time": "2/4",
            "key": {"*": 0, "cl": 2},
            "cl": "F4/4 A4",
            "vn": "E5/8 D5 C5/4",
            "dr": "B4/4 B4/8 B4",
            "gt": "2f1/4 3f2",
        },
        {"bar": 2, "cl": "C5/2", "vn": "G4/4 B4", "dr": "B4/2", "gt": "[1f3 2f0]/2"},
        {"bar": 3, "starts": "line", "vn": "A4/8 C5 E5 A5", "gt": "4f2/4 5f0"},
        {"bar": 4, "vn": "%", "gt": "5f3/2"},
        {"bar": 5, "multirest": 3},
        {"bar": 6},
        {"bar": 7},
        {"bar": 8, "vn": "D5/2!trem:1", "gt": "6f3/2"},
    ],
}


@pytest.fixture(scope="module")
def band(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("band"), BAND)


def test_a_right_plan_is_confirmed(song, band):
    for result in (verify(song), verify(band)):
        assert (result.status, result.findings, result.confirmed) == ("pass", [], 8)


@pytest.mark.parametrize(
    ("bar", "fields", "staff", "kind", "words"),
    [
        (1, {"fl": "D5/4!p E5 A5/8 G5 A5/4"}, 1, "notes", "bar 1, fl, note 3: the plan has A5, the page F#5"),
        (6, {"fl": "G5/16 F5 G5 E5 B4/2"}, 1, "notes", "note 3: the plan has G5, the page E5; note 4: the plan has E5"),
        (1, {"fl": "D5/4!p E5 E5/8 F5 G5/4"}, 1, "notes", "note 4: the plan has F#5, the page G5; note 5: the plan"),
        (1, {"pf.1": "[D4 A4]/2 [E4 G4]"}, 2, "notes", "with note 1: the page has F#4, which the plan lacks"),
        (1, {"pf.2": "[D3 F3]/2 A2"}, 3, "notes", "note 1: the plan has F#3, which is not on the page"),
        (2, {"fl": "(B5/4. A5/8) G5/4!stacc G5"}, 1, "notes", "fl, note 3: the plan has G5, the page G#5"),
        (1, {"fl": "D#5/4!p E5 F5/8 G5 A5/4"}, 1, "notes", "the plan has D#5, the page D5"),
        (
            2,
            {"fl": "(B5/4 A5/4) G#5/4!stacc G5"},
            1,
            "notes",
            "the page B5/4.; note 2: the plan has A5/4, the page A5/8",
        ),
        (7, {"pf.1": ["F5/2", "r/4 C5 A#4"]}, 2, "notes", "voice 1, note 1: the plan has F#5/2, the page F#5/2."),
        (2, {"pf.1": ["A4/4 B4 C5/2", "@2 G4/4 E4/2"]}, 2, "notes", "A4 has two stems on the page"),
        (3, {"fl": "r/8 Cn5 D5/4 E5/2~"}, 1, "notes", "the page has F#5, which the plan lacks"),
        (3, {"fl": "Cn5/8 r D5/4 slash{F5/8} E5/2~"}, 1, "notes", "the page has a rest, r/8"),
        (3, {"pf.2": "D3/8 F3 A3 E4!staff:1 r/2"}, 2, "notes", "written in pf.2, note 4: the plan has E4, the page D4"),
        (5, {"pf.1": "D6/4 E6 F6 G6"}, 2, "notes", "octave line that the plan lacks"),
        (8, {"pf.2": "[D2 B2]/2."}, 3, "notes", "the plan has D2, the page B1"),
        (7, {"pf.1": ["F5/2.", "r/8 C5/4 @3 A#4"]}, 2, "timing", "but the plan has them on beats"),
        (1, {"fl": "D5/4 E5 F5/8 G5 A5/4"}, 1, "marks", "the page has !p"),
        (
            2,
            {"fl": "B5/4. A5/8 G#5/4 G5"},
            1,
            "marks",
            "a slur or a tie here, which the plan lacks; note 3: the page has !stacc",
        ),
        (4, {"repeat": None}, 1, "marks", 'add "repeat": "end"'),
        (6, {"time": "6/8"}, 1, "metre", "the plan is in 6/8, the page in 3/4"),
    ],
)
def test_one_slip_is_one_finding(song, tmp_path, bar, fields, staff, kind, words):
    [found] = findings(song, tmp_path, changed(SONG, {bar: fields}))
    assert found[:3] == (bar, staff, kind)
    assert words in found[3]


@pytest.mark.parametrize(
    "changes",
    [
        {3: {"pf.2": "D3/8 F3 A3 D4 r/2"}},
        {2: {"pf.1": ["A4/4 G4 E4/2", "A4/4 B4 C5/2"]}},
        {1: {"fl": "Dn5/4!p E5 F#5/8 G5 A5/4"}},
        {1: {"pf.2": ["D3/2 A2", "[D2 F2]/1!hidden"]}},
    ],
)
def test_another_way_to_write_the_same_notes_passes(song, tmp_path, changes):
    assert findings(song, tmp_path, changed(SONG, changes)) == []


def test_a_neighbour_does_not_hide_a_lost_mark_or_a_shared_accidental(tmp_path):
    line = "(D5/4!p!stacc E5) F5/2!<!end"
    document = {
        "parts": [{"id": "fl", "name": "Flute"}, {"id": "ob", "name": "Oboe"}],
        "bars": [
            {"bar": 1, "time": "4/4", "fl": line, "ob": line},
            {"bar": 2, "fl": "[C5~ E5~]/2 [C5 E5]", "ob": ["G#4/2 C5", "G#4/2 E4"]},
        ],
    }
    work = prepared(tmp_path, document)
    assert findings(work, tmp_path, document) == []
    slips = {1: {"ob": "D5/4 E5 F5/2"}, 2: {"fl": "[C5 E5~]/2 [C5 E5]", "ob": ["G#4/2 C5", "Gn4/2 E4"]}}
    shared, marks, tie = findings(work, tmp_path, changed(document, slips))
    assert shared[3] == "bar 2, ob, voice 2, note 1: the plan has G4, the page G#4"
    assert (marks[:3], tie[:3]) == ((1, 2, "marks"), (2, 1, "marks"))
    assert all(words in marks[3] for words in ("!p", "!stacc", "a slur", "crescendo hairpin"))


def test_a_missed_clef_or_key_is_reported_once(song, tmp_path):
    right_pitches = changed(SONG, {4: {"pf.2": "B2/2 E4/4 G4"}})
    by_place = changed(SONG, {4: {"pf.2": "B2/2 G2/4 B2"}, 5: {"pf.2": "A2/2 C3"}})
    for document, outcome in ((right_pitches, "the pitches are right"), (by_place, "so the pitches differ too")):
        message = f"bar 4, pf.2: the plan has a bass clef, the page a treble clef, up to bar 5; {outcome}"
        assert findings(song, tmp_path, document) == [(4, 3, "clef", message)]
    [found] = findings(song, tmp_path, changed(SONG, {1: {"key": {"*": 2, "fl": 1}}}))
    assert found[3] == "bar 1, fl: the plan's key has 1 sharp, the page's 2 sharps, up to bar 8"


@pytest.mark.parametrize(
    ("numbers", "bar", "words"),
    [
        ([1, 3, 4, 5, 6, 7, 8], 2, "before this bar the plan lacks bar 2 of the pages, on page 1 system 1"),
        ([1, 2, 2, 3, 4, 5, 6, 7, 8], 3, "bar 3 of the plan is written twice"),
        ([1, 2, 3, 4, 5, 6], 6, "after this bar the plan lacks bars 7-8"),
    ],
)
def test_a_skipped_or_doubled_bar_moves_no_other(song, tmp_path, numbers, bar, words):
    document = reordered(changed(SONG, {6: {"pf.1": "[G4 C5]/2."}}), numbers)
    miscount, slip = findings(song, tmp_path, document)
    assert (miscount[0], miscount[2], slip[:3]) == (bar, "bars", (numbers.index(6) + 1, 2, "notes"))
    assert words in miscount[3]


@pytest.mark.parametrize(
    ("bar", "fields", "staff", "kind", "words"),
    [
        (3, {"vn": "A4/8 C5 E5 G5"}, 2, "notes", "the plan has G5, the page A5"),
        (2, {"cl": "Cn5/2"}, 1, "notes", "the plan has C5, the page C#5"),
        (1, {"gt": "2f1/4 3f4"}, 4, "notes", "the page fret 2 of string 3"),
        (1, {"dr": "B4/4 B4"}, 3, "notes", "which the plan lacks"),
        (4, {"vn": "A4/2"}, 2, "notes", "the page repeats the bar before"),
        (3, {"cl": "D4/2"}, 1, "staves", "prints no staff with them"),
    ],
)
def test_slips_among_hidden_staves_drums_and_frets(band, tmp_path, bar, fields, staff, kind, words):
    [found] = findings(band, tmp_path, changed(BAND, {bar: fields}))
    assert found[:3] == (bar, staff, kind)
    assert words in found[3]


def test_rests_are_counted_and_a_tremolo_may_be_written_out(band, tmp_path):
    assert findings(band, tmp_path, changed(BAND, {8: {"vn": "D5/8 D5 D5 D5"}})) == []
    [found] = findings(band, tmp_path, reordered(changed(BAND, {5: {"multirest": 2}}), [1, 2, 3, 4, 5, 6, 8]))
    assert (found[2], "check the count of rests" in found[3]) == ("bars", True)


def test_a_part_that_the_plan_lacks_is_found(song, tmp_path):
    piano = changed(SONG, {number: {"fl": None} for number in range(1, 9)}) | {"parts": SONG["parts"][1:]}
    result = verify(song, plan=saved(tmp_path, piano))
    assert [(each.bar, each.kind) for each in result.findings] == [(1, "staves"), (5, "staves")]
    assert result.doubted == 8


def test_any_note_of_random_music_moved_by_a_step_or_two_is_found(tmp_path):
    dice = random.Random(6)
    document = random_plan(dice, 10)
    evidence = gather_evidence(Workdir.open(prepared(tmp_path, document)), range(1, 11))
    score = compiled(document).score

    def flagged():
        disputes = proofread(score, evidence.piece, evidence.printed).disputes
        return {(each.bar, each.staff) for each in disputes if each.cause in ("step", "missing", "extra")}

    assert flagged() == set()
    notes = [(each, note) for each in score.events(score.parts[0]) for note in each.event.notes]
    for placed, note in dice.sample(notes, 25):
        right = note.step, note.octave
        note.step, note.octave = moved(*right, dice.choice((-2, -1, 1, 2)))
        assert flagged() == {(placed.bar.number, placed.staff)}, placed.event.token
        note.step, note.octave = right


def test_the_size_of_heads_is_checked(tmp_path):
    def tune(first, second):
        return {
            "parts": [{"id": "fl", "name": "Flute"}],
            "bars": [{"bar": 1, "time": "2/4", "fl": first}, {"bar": 2, "fl": second}],
        }

    workdir = prepared(tmp_path, tune("[A4!small D5]/2", "C5/4 D5"))
    assert verify(workdir).findings == []
    result = verify(workdir, plan=saved(tmp_path, tune("[A4 D5]/2", "C5/4!small D5"), "slips.json"))
    assert [(each.bar, each.message.split("; ")[-1]) for each in result.findings] == [
        (1, "add !small"),
        (2, "remove !small"),
    ]
