"""What `write` puts into files of formats 3 and 4, judged by the file, and by what MuseScore saves and plays."""

import random

import pytest
from support.midi import played_notes
from support.plans import compiled, plan
from support.programs import real_musescore, real_musescore_4
from support.serenade import saved_by_4

from scorewright.core.errors import UsageError
from scorewright.core.storage.archive import parse_xml, read_archive, read_score_xml
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.outputs.building.build import build_mscz
from scorewright.pipeline.operations.passages import read_passage, write_passage

SPLIT = "[G3!staff:2 E4 G4]/2!stem:up 3:2{[G3!staff:2 E4]/8!stem:up F4 G4} r/4"


@pytest.fixture(params=["format 3", "format 4"])
def trio(request, tmp_path):
    """Flute, clarinet and piano. That of format 4 has linked parts."""
    if request.param == "format 4":
        return saved_by_4("trio-with-parts.mscz", tmp_path)
    parts = [{"id": "fl", "name": "Flute"}, {"id": "cl", "name": "Clarinet", "instrument": "clarinet in Bb"}]
    bars = [{"cl": "C5/1"}] * 5 + [{"cl": "C5/1"}, {"cl": "G4/1"}, {"cl": "E4/1"}]
    score = compiled(plan(*bars, parts=[*parts, {"id": "p", "name": "Piano"}])).score
    build_mscz(score, claim(tmp_path / "trio.mscz"), None)
    return tmp_path / "trio.mscz"


def write(path, number, **staves):
    bar = {staff.replace("_", "."): text for staff, text in staves.items()}
    return write_passage(path, {"bars": [{"bar": number, **bar}]})


def texts(path, number, *staves):
    bar = read_passage(path, bars=str(number)).passage["bars"][0]
    return [bar[staff] for staff in staves]


def scores_in(path):
    return [parse_xml(data, name) for name, data in read_archive(path).items() if name.endswith(".mscx")]


def found(path, xpath):
    """In the full score and in each linked part that has any."""
    return [texts for root in scores_in(path) if (texts := root.xpath(f"{xpath}/text()"))]


def saved_and_played(path):
    musescore = real_musescore_4() if read_score_xml(path).get("version") >= "4" else real_musescore()
    again, midi = musescore.convert(path, *[path.with_name(f"again.{suffix}") for suffix in ("mscz", "mid")])
    return again, played_notes(midi)


def assert_round_trip(path):
    before = path.read_bytes()
    assert write_passage(path, read_passage(path).passage).changed == ""
    assert path.read_bytes() == before


def test_a_change_of_instrument_keeps_the_written_notes_and_can_be_taken_back(trio):
    before, pitches = read_passage(trio).passage, found(trio, ".//pitch")
    written = write(trio, 7, clarinet="!instrument'clarinet in A' G4/1")
    assert written.changed == "7-8"
    assert "bar 8 are written as before" in written.warnings[0]
    assert [texts(trio, n, "clarinet") for n in (7, 8)] == [["G4/1!instrument'clarinet in A'"], ["E4/1"]]
    sounding = found(trio, ".//Measure[.//InstrumentChange]/following-sibling::Measure//pitch")
    assert sounding == [["61"]] * min(len(scores_in(trio)), 2)
    assert_round_trip(trio)
    assert write(trio, 7, clarinet="!instrument'A clarinet' G4/1").changed == ""
    write(trio, 7, clarinet="!instrument'clarinet in Bb' G4/1")
    assert (read_passage(trio).passage, found(trio, ".//pitch")) == (before, pitches)


def test_musescore_plays_a_change_of_instrument(trio):
    write(trio, 7, clarinet="!instrument'clarinet in A' G4/1")
    write(trio, 8, clarinet="!instrument:flute !key:2 F5/1")
    again, tracks = saved_and_played(trio)
    assert read_passage(again).passage == read_passage(trio).passage
    assert [(64, 72), (78, 74)] in [[(note.pitch, note.program) for note in track[-2:]] for track in tracks]


def test_a_change_of_instrument_at_concert_pitch_moves_the_key_that_is_shown(tmp_path):
    path = saved_by_4("concert-pitch.mscz", tmp_path)
    write_passage(path, {"bars": [{"bar": 2, "clarinet_in_bb": "!instrument'clarinet in A' !key:0 C5/1!chord:C/E"}]})
    assert texts(path, 2, "clarinet_in_bb") == ["C5/1!chord:C/E!instrument'clarinet in A'"]
    bar = read_score_xml(path).findall("Score/Staff")[1].findall("Measure")[1]
    # A major, an A chord and an A.
    assert [bar.findtext(f".//{tag}") for tag in ("concertKey", "root", "pitch")] == ["3", "17", "69"]


def test_a_chord_on_two_staves_is_read_as_one_and_follows_later_changes(trio):
    write(trio, 4, piano_1=SPLIT, piano_2="C3/1")
    assert texts(trio, 4, "piano.1", "piano.2") == [SPLIT, "C3/1"]
    assert_round_trip(trio)
    assert write(trio, 4, piano_1=SPLIT.replace("!stem:up", "")).changed == ""
    copies = min(len(scores_in(trio)), 2)
    assert (found(trio, ".//Stem/userLen"), found(trio, ".//vspacerFixed")) == (
        [["5", "5"]] * copies,
        [["6.5"]] * copies,
    )
    write(trio, 4, piano_2="D3/1")
    write(trio, 4, piano_1=SPLIT.replace("G3", "E3", 1))
    assert texts(trio, 4, "piano.1", "piano.2") == [SPLIT.replace("G3", "E3", 1), "D3/1"]
    assert found(trio, ".//Stem/userLen") == [["6", "5"]] * copies
    write(trio, 4, piano_1="E4/1")
    assert texts(trio, 4, "piano.1", "piano.2") == ["E4/1", "D3/1"]
    assert found(trio, ".//Stem/userLen") == found(trio, ".//vspacerFixed") == []


def test_musescore_keeps_and_plays_a_chord_on_two_staves(trio):
    write(trio, 8, piano_1=SPLIT, piano_2="s/1")
    again, tracks = saved_and_played(trio)
    assert texts(again, 8, "piano.1", "piano.2") == texts(trio, 8, "piano.1", "piano.2")
    assert found(again, ".//Stem/userLen") == found(trio, ".//Stem/userLen")
    assert [note.pitch for note in tracks[-1][-2:]] == [55, 55]


def test_a_split_chord_that_musescore_cannot_hold_is_refused(trio):
    with pytest.raises(UsageError, match=r"bar 7, piano\.1: a chord on two staves needs a free voice"):
        write(trio, 7, piano_1="[G3!staff:2 E4]/1", piano_2=["F3/1", "E3/1", "D3/1", "C3/1"])


def test_one_arpeggio_covers_two_voices_until_one_loses_it(trio):
    write(trio, 7, piano_1=["[E5 G5]/1!arp", "[E4 G4]/1!arp"])
    assert (found(trio, ".//Arpeggio/userLen2")[-1], found(trio, ".//Arpeggio/visible")[-1]) == (["3.5"], ["0"])
    assert_round_trip(trio)
    write(trio, 7, piano_1=["[E5 G5]/1", "[E4 G4]/1!arp"])
    assert found(trio, ".//Arpeggio/*[not(self::subtype or self::eid or self::linkedTo)]") == []


@pytest.mark.parametrize("way", ["up", "down"])
def test_stems_on_a_beam_across_the_staves_point_as_written(trio, way):
    write(trio, 7, piano_1=f"<C3/8!staff:2!stem:{way} G3!staff:2!stem:{way} E4!stem:{way} G4!stem:{way}> r/2")
    assert found(trio, ".//Beam[Fragment]/StemDirection")[-1] == [way]
    assert_round_trip(trio)


def random_staves(dice):
    upper = ["[G3!staff:2 E4]/4", "[E3!staff:2 G4]/4!arp", "<[C3!staff:2 C5]/8 D5>", "E4/4", "r/4", "[E4 G4]/4!arp"]
    lower = ["C3/4", "[C3 E4!staff:1]/4", "r/4", "[C2 G2]/4!arp", "3:2{[C3 G4!staff:1]/8 D3 E3}"]
    return {
        staff: [" ".join(dice.choices(choices, k=4)) for _ in range(dice.randint(1, 2))]
        for staff, choices in (("piano_1", upper), ("piano_2", lower))
    }


def heard(path):
    bar = read_mscz(path).bars[3]
    return sorted((e.onset, note.midi) for staff in bar.staves[2:] for v in staff.voices for e in v for note in e.notes)


@pytest.mark.parametrize("seed", range(3))
def test_split_chords_written_over_others_leave_nothing_behind(trio, seed):
    dice, fresh = random.Random(seed), trio.with_name("fresh.mscz")
    fresh.write_bytes(trio.read_bytes())
    last = {}
    for staff in ("piano_1", "piano_2", "piano_1", dice.choice(["piano_1", "piano_2"])):
        last[staff] = random_staves(dice)[staff]
        write(trio, 4, **{staff: last[staff]})
    assert_round_trip(trio)
    write(fresh, 4, **last)
    assert heard(trio) == heard(fresh)
    assert found(trio, ".//Stem/autoplace") == found(fresh, ".//Stem/autoplace")
