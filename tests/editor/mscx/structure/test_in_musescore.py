"""Each edit is judged by what MuseScore exports from the edited file."""

import json
import shutil
from collections import Counter
from shlex import split as words

import pytest
from lxml import etree
from support.midi import DRUM_CHANNEL, played_notes
from support.saved_scores import (
    Opened,
    made_by_musescore,
    open_in_3,
    open_in_4,
    run_musescore,
    shipped_with_musescore,
)
from support.webmscore import open_in_musescore_4

from scorewright.core.storage.archive import read_archive, read_score_xml
from scorewright.editor.edits.editing import edit_score
from scorewright.pipeline.operations.edit import edit, score_edit

CASES = {
    "original": "page multirests=false",
    "inserted": "insert_bars before=3 count=2 insert_bars before=1 append_bars count=2",
    "deleted": "delete_bars bars=1,5-6,8",
    "key": "key=-3 bar=3 key=4 bar=6",
    "clef and tempo": "clef=alto staff=3 bar=3 beat=3 clef=tenor staff=4 tempo=4.=60 bar=3 tempo=Largo tempo= bar=6",
    "three-four": "time=3/4 bar=6",
    "six-eight": "time=6/8 last_bar=3",
    "two-four": "time=2/4",
    "empty bars": "append_bars count=4 time=3+2/8 bar=10 last_bar=11",
    "up": "transpose interval=M2",
    "respelt": "transpose interval=A1",
    "semitone down": "transpose semitones=-1",
    "to key": "transpose to_key=-3 direction=up",
    "steps": "transpose steps=2 staves=1",
    "range": "transpose interval=-m3 bars=3-4 keys=true",
    "added": "add_part instrument=horn position=1 add_part instrument=harp add_part instrument=triangle",
    "removed": "remove_part part=flute",
    "moved": "part=piano position=1",
    "replaced": "part=1 instrument='alto saxophone' part=clarinet instrument=viola name=Bratsche",
    "hidden": "part=2 visible=false part=1 volume_db=-12 pan=-1",
    "page": "page paper=letter landscape=true left=20 staff_space=1.5 breaks every=3 breaks after=4 kind=page "
    "titles title=<A&B> composer=Someone lyricist=Poet rights=Free",
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return made_by_musescore(tmp_path_factory.mktemp("edits"))


@pytest.fixture(scope="module")
def opened(source):
    paths = [shutil.copy(source, source.with_stem(name)) for name in CASES]
    for path, text in zip(paths, CASES.values(), strict=True):
        edit(path, words(text))
    return dict(zip(CASES, open_in_3(*paths), strict=True))


def names(score, part=1):
    return " ".join(sound.name for sound in score.sounds(part))


def keys(score, part=1):
    return score.by_bar(".//fifths", part)


def chords(score):
    return score.by_bar("harmony//*[contains(name(), '-step') or contains(name(), '-alter')]")


def form(score):
    return [score.by_bar(path) for path in (".//repeat/@direction", ".//ending/@type", ".//sound/@tempo")]


def test_new_bars_take_the_signs_and_part_what_cannot_reach_across(opened):
    score = opened["inserted"]
    assert score.bar_count == 13
    assert [keys(score, part) for part in (1, 2)] == [{1: "1", 9: "-2"}, {1: "3", 9: "0"}]
    assert score.by_bar(".//beats") == {1: "4"}
    assert list(score.by_bar(".//sound/@tempo")) == [1, 9]
    assert score.by_bar(".//slur/@type") == {3: "start", 6: "stop"}
    assert not score.by_bar(".//tie/@type")
    assert list(score.by_bar("barline[not(repeat)]/bar-style[.='light-heavy']")) == [13]


def test_what_deleted_bars_set_still_holds(opened):
    score = opened["deleted"]
    assert names(score) == "G5 B5 A5 F#5 C#5 G5 A5 B5 G5 F5 Eb5"
    assert keys(score) == {1: "1", 4: "-2"}
    assert {bar: round(float(pace)) for bar, pace in score.by_bar(".//sound/@tempo").items()} == {1: 80, 4: 120}
    assert score.by_bar(".//clef[@number=2]/sign", 3) == {1: "F", 4: "G"}
    assert score.by_bar(".//bar-style")[4] == "light-heavy"


def test_a_key_is_transposed_for_each_player_and_moves_no_note(opened):
    score = opened["key"]
    assert [keys(score, part) for part in (1, 2)] == [{1: "1", 3: "-3", 6: "4"}, {1: "3", 3: "-1", 6: "6"}]
    assert score.sounds() == opened["original"].sounds()
    assert score.by_bar(".//accidental")[3] == "natural sharp sharp"


def test_clefs_and_tempos(opened):
    score = opened["clef and tempo"]
    assert score.by_bar(".//clef/line", 3) == {1: "2 4", 3: "3", 5: "2"}
    assert {bar: round(float(pace)) for bar, pace in score.by_bar(".//sound/@tempo").items()} == {1: 52, 3: 90}
    assert (score.by_bar(".//words")[1], score.by_bar(".//per-minute")) == ("Largo", {3: "60"})
    assert score.heard() == opened["original"].heard()


def test_rebarring_ties_notes_over_the_new_barlines(opened):
    score = opened["three-four"]
    assert score.heard() == opened["original"].heard()
    assert score.by_bar(".//beats") == {1: "4", 6: "3"}
    assert [score.by_bar("note/type")[bar] for bar in (6, 7, 8, 9)] == ["half", "quarter half", "half quarter", "half"]


def test_rebarring_keeps_the_form_the_marks_and_the_later_metre(opened):
    score, original = opened["two-four"], opened["original"]
    assert (score.bar_count, score.heard()) == (15, original.heard())
    assert score.by_bar(".//repeat/@direction") == {2: "forward", 7: "backward"}
    assert list(score.by_bar(".//ending/@type")) == [6, 7, 8, 9]
    assert (keys(score), list(chords(score))) == ({1: "1", 10: "-2"}, [2, 4, 10])
    assert score.by_bar(".//slur/@type") == {2: "start", 5: "stop"}
    assert score.by_bar(".//wedge/@type", 2) == {2: "crescendo", 5: "stop"}
    assert opened["six-eight"].by_bar(".//beats") == {1: "6", 5: "4"}


def test_empty_bars_stay_as_many(opened):
    score = opened["empty bars"]
    assert (score.bar_count, score.by_bar(".//beats")) == (12, {1: "4", 10: "3+2", 12: "4"})


@pytest.mark.parametrize(
    ("case", "semitones", "flute_keys", "clarinet_keys", "opening", "symbols"),
    [
        ("up", 2, "3 0", "5 2", "E5 A5 C#6 B5 G#5 D#5", ["A", "E G 1", "C"]),
        # G sharp major would have eight sharps.
        ("respelt", 1, "-4 5", "-2 -5", "Eb5 Ab5 C6 Bb5 G5 D5", ["A -1", "E -1 G", "B"]),
        ("semitone down", -1, "6 3", "-4 5", "C#5 F#5 A#5 G#5 E#5 B#4", ["F 1", "C 1 E 1", "A"]),
        ("to key", 8, "-3 -6", "-1 -4", "Bb5 Eb6 G6 F6 D6 A5", ["E -1", "B -1 D", "G -1"]),
    ],
)
def test_transposing_the_whole_score(opened, case, semitones, flute_keys, clarinet_keys, opening, symbols):
    score = opened[case]
    moved = [[(onset, length, pitch + semitones) for onset, length, pitch in p] for p in opened["original"].heard()]
    assert score.heard() == moved
    assert [" ".join(keys(score, part).values()) for part in (1, 2)] == [flute_keys, clarinet_keys]
    assert names(score).startswith(opening)
    assert list(chords(score).values()) == symbols


def test_transposing_by_steps_stays_in_each_key(opened):
    score = opened["steps"]
    assert names(score) == "F#5 B5 D6 C6 A5 E#5 B5 C6 D6 B5 B5 D6 A5 G5 F5"
    assert (keys(score), score.heard()[1:]) == (keys(opened["original"]), opened["original"].heard()[1:])


def test_transposing_a_range_restores_the_key_and_keeps_a_tied_note(opened):
    score = opened["range"]
    assert keys(score) == {1: "1", 3: "4", 5: "1", 6: "-2"}
    assert names(score) == "D5 G5 B5 F#5 D#5 A#4 E5 F#5 G#5 E5 G5 Bb5 F5 Eb5 D5"


def test_added_parts_have_the_scores_signs_and_the_top_one_its_form(opened):
    score, original = opened["added"], opened["original"]
    assert score.names == ["Horn in F", "Flute", "Clarinet", "Piano", "Harp", "Triangle"]
    assert (form(score), score.heard()[1:4]) == (form(original), original.heard())
    assert (keys(score), keys(score, 5)) == ({1: "2", 6: "-1"}, {1: "1", 6: "-2"})
    assert score.by_bar(".//clef/sign", 5) == {1: "G F"}
    assert score.by_bar(".//bar-style", 6) == original.by_bar(".//bar-style", 3)


@pytest.mark.parametrize(("case", "order"), [("removed", [1, 2]), ("moved", [2, 0, 1])])
def test_repeats_tempos_and_title_outlive_the_top_staff(opened, case, order):
    score, original = opened[case], opened["original"]
    assert score.heard() == [original.heard()[n] for n in order]
    assert form(score) == form(original)
    assert "Trio" in score.musicxml.xpath("credit/credit-words/text()")


def test_another_instrument_plays_the_same_sounds(opened, source):
    score = opened["replaced"]
    assert (score.names, score.heard()) == (["Alto Saxophone", "Bratsche", "Piano"], opened["original"].heard())
    assert (keys(score), keys(score, 2)) == ({1: "4", 6: "1"}, {1: "1", 6: "-2"})
    assert (names(score)[:10], list(chords(score).values())) == ("B5 E6 G#6 ", ["E", "B D 1", "G"])
    assert score.by_bar(".//clef/sign", 2) == {1: "C"}
    run_musescore([(source.with_stem("replaced"), [midi := source.with_suffix(".mid")])], source.parent)
    assert [track[0].program for track in played_notes(midi)[:2]] == [66, 42]


def test_hiding_and_mixing(opened, source):
    flute = opened["hidden"].musicxml.find(".//midi-instrument")
    assert (round(float(flute.findtext("volume")) * 1.27), flute.findtext("pan")) == (50, "-90")
    run_musescore([(source.with_stem("hidden"), [saved := source.with_name("hidden.mscx")])], source.parent)
    assert [part.findtext("show") for part in read_score_xml(saved).iter("Part")] == [None, "0", None]


def test_page_titles_and_breaks(opened):
    check_page(opened["page"])


def check_page(score):
    root = score.musicxml
    scale = float(root.findtext(".//millimeters")) / 40
    sizes = [float(root.findtext(f".//{tag}")) * scale for tag in ("page-width", "page-height")]
    assert [*sizes, 10 * scale] == pytest.approx([279.4, 215.9, 1.5], abs=0.1)
    assert {"<A&B>", "Someone", "Poet"} <= set(root.xpath("credit/credit-words/text()"))
    assert root.findtext(".//rights") == "Free"
    assert (list(score.by_bar("print/@new-page")), list(score.by_bar("print/@new-system"))) == ([5], [8])


def test_version_4_comes_out_as_version_3_does(source, tmp_path):
    three = shutil.copy(source, tmp_path / "three.mscz")
    four = open_in_musescore_4(three).mscz
    text = " ".join(CASES[case] for case in ("key", "two-four", "up", "inserted", "deleted", "replaced", "added"))
    for path in (three, four):
        edit(path, words(f"{text} part=alto position=3 tempo=72 bar=2"))
    (old,), new = open_in_3(three), open_in_4(four)
    assert [new.sounds(n) for n in range(1, 6)] == [old.sounds(n) for n in range(1, 6)]
    assert (new.names, new.bar_count, form(new)[:2]) == (old.names, old.bar_count, form(old)[:2])
    assert [keys(new, n) for n in range(1, 6)] == [keys(old, n) for n in range(1, 6)]
    assert round(float(new.by_bar(".//sound/@tempo")[2])) == 72


def test_version_4_keeps_page_and_mixer_in_other_members(source, tmp_path):
    four = open_in_musescore_4(shutil.copy(source, tmp_path / "three.mscz")).mscz
    edit(four, words(CASES["page"] + " part=1 volume_db=-6 mute=true part=1 instrument=oboe staff=4 visible=false"))
    (track,) = json.loads(read_archive(four)["audiosettings.json"])["tracks"]
    assert (track["partId"], track["instrumentId"]) == ("1", "oboe")
    assert (track["out"]["volumeDb"], track["soloMuteState"]["mute"]) == (-6, True)
    saved = open_in_musescore_4(four)
    staves = read_score_xml(saved.mscz).iterfind("Score/Part/Staff")
    assert [n for n, staff in enumerate(staves, 1) if staff.findtext("isStaffVisible") == "0"] == [4]
    check_page(Opened(etree.parse(saved.musicxml).getroot()))


def links(root):
    return Counter(link.getparent().tag for link in root.iter("linked") if link.getparent().tag in ("Chord", "Note"))


@pytest.mark.parametrize("version", [3, 4])
def test_linked_parts_follow_or_are_dropped(tmp_path, version):
    path = shipped_with_musescore("Fugue_1.mscx", tmp_path)
    path = open_in_musescore_4(path).mscz if version == 4 else path

    def sheets(score):
        if version == 3:
            return read_score_xml(score).findall("Score/Score")
        return [
            etree.fromstring(data) for name, data in read_archive(score).items() if name.count("/") and "mscx" in name
        ]

    before = [(links(sheet), sheet.xpath(".//pitch/text()")) for sheet in sheets(path)]
    edit(path, words("transpose interval=M2 key=3 bar=5 tempo=100 bar=3 titles title=Fuga"))
    saved = open_in_musescore_4(path).mscz if version == 4 else tmp_path / "saved.mscx"
    if version == 3:
        run_musescore([(path, [saved])], tmp_path)
    assert len(before) == 4
    for sheet, (linked, pitches) in zip(sheets(saved), before, strict=True):
        assert links(sheet) == linked
        assert [int(pitch) - 2 for pitch in sheet.xpath(".//pitch/text()")] == list(map(int, pitches))
        assert set(sheet.xpath(".//KeySig/accidental/text() | .//KeySig/concertKey/text()")) == {"1", "3"}
        assert "Fuga" in sheet.xpath(".//Text/text/text()")
    assert edit(path, ["drop_linked_parts", "append_bars"]).bars == 30
    assert sheets(path) == []


def test_a_linked_tablature_follows_its_staff(tmp_path):
    path = shipped_with_musescore("02-Guitar_+_Tablature.mscx", tmp_path)
    with edit_score(path, "a note") as file:
        for rest, link in zip(file.root.xpath("//Measure[1]//Rest"), ("linkedMain", "linked"), strict=True):
            note = f"<Note><{link}/><pitch>64</pitch><tpc>18</tpc><fret>0</fret><string>0</string></Note>"
            chord = etree.fromstring(f"<Chord><{link}/><durationType>whole</durationType>{note}</Chord>")
            rest.getparent().replace(rest, chord)
    edit(path, words("append_bars time=3/4 transpose interval=m3 staves=1 add_part instrument=flute position=1"))
    open_in_3(path)
    run_musescore([(path, [saved := tmp_path / "saved.mscx"])], tmp_path)
    tablature = read_score_xml(saved).findall("Score/Staff")[2]
    assert tablature.xpath(".//Note[linked]/fret/text()") == ["3", "3"]
    assert not tablature.xpath(".//Rest[not(linked)]")


def test_a_score_at_concert_pitch_keeps_its_players_spelling(tmp_path):
    path = shipped_with_musescore("Brassed_Up.mscx", tmp_path)
    with edit_score(path, "concert pitch") as file:
        etree.SubElement(file.root.find("Score/Style"), "concertPitch").text = "1"
        file.root.find("Score/Staff//KeySig/accidental").text = "-4"
    edit(path, words("transpose to_key=-1"))
    (score,) = open_in_3(path)
    assert (keys(score)[1], keys(score, 2)[1]) == ("-1", "-1")
    trumpet = read_score_xml(path).find("Score/Staff")
    assert {int(note.findtext("tpc2")) - int(note.findtext("tpc")) for note in trumpet.iter("Note")} == {2}


def test_added_drums_play_on_the_drum_channel(source, tmp_path):
    path = shutil.copy(source, tmp_path / "drums.mscz")
    score_edit(path, [{"op": "add_part", "instrument": "drum set"}])
    with edit_score(path, "a snare") as file:
        rest = file.root.findall("Score/Staff")[-1].findall(".//Rest")[1]
        chord = "<Chord><durationType>whole</durationType><Note><pitch>38</pitch><tpc>16</tpc></Note></Chord>"
        rest.getparent().replace(rest, etree.fromstring(chord))
    run_musescore([(path, [midi := tmp_path / "drums.mid"])], tmp_path)
    assert {(note.pitch, note.channel) for note in played_notes(midi)[-1]} == {(38, DRUM_CHANNEL)}


def test_a_bracket_keeps_to_its_group(tmp_path):
    path = shipped_with_musescore("01-String_Quartet.mscx", tmp_path)

    def grouping(text):
        edit(path, words(text))
        staves = read_score_xml(path).findall("Score/Part/Staff")
        return [
            (staff.xpath("string(bracket[@type=0]/@span)"), bool(staff.findtext("barLineSpan"))) for staff in staves
        ]

    assert grouping("add_part instrument=viola position=3") == [("5", True), *[("", True)] * 3, ("", False)]
    assert grouping("add_part instrument=flute part=1 position=6") == [
        ("4", True),
        *[("", True)] * 2,
        *[("", False)] * 3,
    ]
    assert grouping("remove_part part=4") == [("3", True), ("", True), *[("", False)] * 3]


def test_multi_bar_rests_are_counted_in_full(source, tmp_path):
    path = shutil.copy(source, tmp_path / "rests.mscz")
    edit(path, words("insert_bars before=7 count=6 page multirests=true"))
    run_musescore([(path, [path])], tmp_path)
    assert read_score_xml(path).findtext(".//multiMeasureRest") == "6"
    edit(path, words("delete_bars bars=8-9 add_part instrument=oboe position=1"))
    (score,) = open_in_3(path)
    assert (score.bar_count, score.by_bar(".//multiple-rest")) == (12, {7: "4"})
