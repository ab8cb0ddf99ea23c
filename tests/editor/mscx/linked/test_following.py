"""Linked parts and staves after an edit, judged by what MuseScore 3 and 4 make of the file."""

import json
import random
import shutil
from shlex import split as words

import pytest
from lxml import etree
from support.plans import plan
from support.programs import named_musescore_4
from support.random_music import random_plan
from support.saved_scores import made_by_musescore, open_in_3, run_musescore, shipped_with_musescore
from support.serenade import saved_by_4
from support.webmscore import open_in_musescore_4

from scorewright.core.errors import InputError, UsageError
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.mscx.elements.keys import concert_key
from scorewright.editor.mscx.elements.walk import add, timed
from scorewright.editor.mscx.file import load_file
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.multirests import drop_multirests
from scorewright.editor.mscx.linked.scores import LinkedScores, every_staff, open_scores
from scorewright.editor.mscx.linked.spans import spans_in
from scorewright.pipeline.operations.edit import edit
from scorewright.pipeline.operations.passages import read_passage, write_passage

OF_A_STAFF = ("Chord", "Rest", "Dynamic", "Harmony", "KeySig", "TimeSig", "StaffText", "Fermata", "Tuplet")
FUGUE_EDITS = {
    "bars": "insert_bars before=1 insert_bars before=6 count=2 delete_bars bars=12-13 append_bars count=2",
    "metre": "time=3/4 bar=3 last_bar=8",
    "signs": "key=3 bar=5 tempo=100 bar=3 tempo= bar=1 clef=tenor staff=4 bar=2 breaks after=9 kind=section",
    "moved": "part=3 position=1 add_part instrument=flute position=2",
    "removed": "remove_part part=1",
    "replaced": "part=2 instrument='clarinet in Bb'",
}
TRIO_EDITS = {
    "trio bars": "insert_bars before=3 count=2 delete_bars bars=8",
    "trio metre": "time=2/4",
    "trio removed": "remove_part part=flute",
    "trio moved": "part=piano position=1",
}
PASSAGE = {
    "bars": [
        {"bar": 3, "repeat": "start", "tempo": "Largo 4=50", "violin_ii": ["(C5/4!f!< 3:2{D5/8 E5 F5} G5/2~", "C4/1"]},
        {"bar": 4, "volta": "1", "repeat": "end", "violin_ii": "G5/2)!end [C5 E5]/2!fermata!chord:C7", "viola": "R"},
    ]
}


def scores_of(path):
    return LinkedScores(load_file(path)).staves()


def resaved(paths):
    """Those of version 3 are also checked for corruption."""
    old = [path for path in paths if path.suffix == ".mscx"]
    if old:
        open_in_3(*old)
        run_musescore([(path, [path.with_suffix(".saved.mscx")]) for path in old], old[0].parent)
    return [path.with_suffix(".saved.mscx") if path in old else open_in_musescore_4(path).mscz for path in paths]


def music(staff, tags=OF_A_STAFF):
    def said(element, bar):
        if element.tag == "KeySig":
            return concert_key(staff, element, bar)
        fields = "durationType | dots | self::Dynamic/subtype | root | sigN | tempo | .//pitch | .//tpc | */text"
        return sorted(found.text for found in element.xpath(fields))

    return [
        (bar, onset, element.tag, said(element, bar))
        for bar, measure in enumerate(staff.measures, 1)
        for voice in measure.iterchildren("voice")
        for element, onset, _, _ in timed(voice)
        if element.tag in tags
    ]


def form(staff):
    repeats = [[e.tag for e in measure.iterchildren("startRepeat", "endRepeat", "Jump")] for measure in staff.measures]
    sections = [bool(measure.xpath("LayoutBreak[subtype='section']")) for measure in staff.measures]
    return repeats, sections, music(staff, ("Tempo", "RehearsalMark"))


def spans(staff, kinds):
    found = spans_in(staff.score)
    own = [(span.kind, *ends) for span, ends in found.ends.items() if found.bodies[ends[0].staff] is staff.body]
    return sorted((kind, start[2:], end[2:]) for kind, start, end in own if kind in kinds)


def assert_in_step(path, saved, part_count):
    """MuseScore saves a link only if it could follow it. The 4.0 core loses the lines of any part that it loads."""
    assert_alike(path, part_count, with_lines=True)
    assert_alike(saved, part_count, with_lines=saved.suffix == ".mscx")


def assert_alike(path, part_count, with_lines):
    own_spans = ("Slur", "Tie", *("HairPin", "Ottava", "Trill", "Pedal") * with_lines)
    main, *parts = scores = scores_of(path)
    links = Links(scores)
    assert len(parts) == part_count
    for staff in (staff for staves in scores for staff in staves if staff is not main[staff.origin - 1]):
        leader = main[staff.origin - 1]
        assert (music(staff), spans(staff, own_spans)) == (music(leader), spans(leader, own_spans))
        if staff.is_top:
            assert form(staff) == form(main[0])
            assert not with_lines or spans(staff, ("Volta",)) == spans(main[0], ("Volta",))
        for twin, original in zip(linked_ones(staff), linked_ones(leader), strict=True):
            assert links.original_of(twin) is original, etree.tostring(twin)


def linked_ones(staff):
    """The 4.0 core saves the two notes of a unison in either order."""
    kinds = ("Chord", "Note", "Rest", "Dynamic", "Slur", "Tie", "Lyrics")
    found = [element for measure in staff.measures for element in measure.iter(*kinds)]
    return sorted(found, key=lambda element: (element.tag, element.findtext("tpc", "")))


@pytest.fixture(scope="module")
def fugues(tmp_path_factory):
    """The second violin's part has a layout of its own."""
    path = shipped_with_musescore("Fugue_1.mscx", tmp_path_factory.mktemp("linked"))
    with edit_score(path, "lay out") as file, every_staff(file) as every:
        violin = every[5]
        for bar in (4, 20):
            add(add(violin.measures[bar - 1], "LayoutBreak", at=0), "subtype", "page")
        violin.measures[2].find("voice").insert(0, etree.fromstring("<StaffText><text>V.S.</text></StaffText>"))
        for chord in violin.measures[2].findall("voice/Chord"):
            etree.SubElement(chord.find("Note"), "color", r="255", g="0", b="0", a="255")
    laid_out = {3: path, 4: shutil.copy(open_in_musescore_4(path).mscz, path.with_suffix(".mscz"))}
    plain = shipped_with_musescore("Fugue_1.mscx", tmp_path_factory.mktemp("plain"))
    with edit_score(plain, "the 4.0 core loses an older part's hairpins") as file, every_staff(file):
        for line in file.root.xpath("//Spanner[@type='HairPin']"):
            line.getparent().remove(line)
    return {3: plain, 4: shutil.copy(open_in_musescore_4(plain).mscz, plain.with_suffix(".mscz")), "laid out": laid_out}


def copied(source, folder, name="score"):
    return shutil.copy(source, folder / f"{name}{source.suffix}")


@pytest.mark.parametrize("version", [3, 4])
def test_links_are_written_as_musescore_writes_them(fugues, tmp_path, version):
    if version == 4 and named_musescore_4():
        pytest.skip("from 4.6 links go by identifier")
    with edit_score(path := copied(fugues[version], tmp_path), "no multi-bar rests") as file:
        etree.strip_elements(file.root, "createMultiMeasureRests")
        for score in file.root.iter("Score"):
            drop_multirests(score)
    (path,) = resaved([path])

    def tags():
        measures = (measure for staves in scores_of(path) for staff in staves for measure in staff.measures)
        found = (link for measure in measures for link in measure.iter("linked"))
        return [[(e.tag, e.text.strip()) for e in link.iter("staves", "voices", "indexDiff")] for link in found]

    before = tags()
    with edit_score(path, "anew") as file, open_scores(file) as (scores, _):
        for staff in (staff for staves in scores.staves() for staff in staves):
            etree.strip_elements(staff.body, "linked", "linkedMain")
    assert tags() == before
    assert any(before)


@pytest.mark.parametrize("version", [3, 4])
def test_parts_follow_every_edit(fugues, tmp_path, version):
    paths = {name: copied(fugues[version], tmp_path, name) for name in (*FUGUE_EDITS, "written")}
    for name, text in FUGUE_EDITS.items():
        edit(paths[name], words(text))
    write_passage(paths["written"], PASSAGE)
    for name, saved in zip(paths, resaved(list(paths.values())), strict=True):
        assert_in_step(paths[name], saved, 4 - (name == "removed"))
    clarinet = scores_of(paths["replaced"])[2][0]
    assert clarinet.part.findtext("Instrument/transposeChromatic") == "-2"
    assert "Clarinet in B♭" in clarinet.opening_frames[0].xpath("Text/text/text()")
    assert music(scores_of(paths["signs"])[4][0], ("Clef",))


def test_a_part_of_two_staves_follows_with_its_voltas(tmp_path):
    source = open_in_musescore_4(made_by_musescore(tmp_path), make_parts=True).mscz
    for name, text in TRIO_EDITS.items():
        edit(path := copied(source, tmp_path, name), words(text))
        assert_in_step(path, *resaved([path]), 3 - ("removed" in name))


@pytest.mark.parametrize("version", [3, 4])
def test_a_part_keeps_its_own_layout(fugues, tmp_path, version):
    path = copied(fugues["laid out"][version], tmp_path)
    notes = len(scores_of(path)[2][0].measures[2].findall("voice/Chord"))
    passage = json.loads(read_passage(path, bars="3", staves="violin_ii").text())
    passage["bars"][0]["violin_ii"] = passage["bars"][0]["violin_ii"].rpartition(" ")[0] + " C6"
    write_passage(path, passage)
    edit(path, words("insert_bars before=2 count=2 delete_bars bars=10"))
    violin = scores_of(*resaved([path]))[2][0]
    pages = [bar for bar, measure in enumerate(violin.measures, 1) if measure.xpath("LayoutBreak[subtype='page']")]
    assert pages == [6, 21]
    assert violin.measures[4].findtext("voice/StaffText/text") == "V.S."
    assert len(violin.measures[4].findall(".//Note/color")) == notes
    assert violin.measures[4].xpath(".//pitch/text()")[-1] == "84"
    assert "Violin II" in "".join(violin.opening_frames[0].itertext())


def test_a_part_is_transposed_under_a_score_at_concert_pitch(fugues, tmp_path):
    path = copied(fugues[3], tmp_path)
    edit(path, words("part=2 instrument='clarinet in Bb' key=2 bar=6"))
    write_passage(path, {"bar": 3, "clarinet_in_b": "C5/1!chord:Bb"})
    main, _, (part,), *_ = scores_of(*resaved([path]))
    shown = [[staff.body.xpath(f".//{tag}/text()") for tag in ("accidental", "root")] for staff in (main[1], part)]
    assert shown == [[["-1", "2"], ["10"]], [["1", "4"], ["12"]]]


def test_a_part_of_one_voice_takes_that_voice(fugues, tmp_path):
    path = copied(fugues[3], tmp_path)
    with edit_score(path, "second voice only") as file:
        score = file.root.findall("Score/Score")[1]
        score.insert(0, etree.Element("Tracklist", sTrack="5", dstTrack="0"))
    write_passage(path, PASSAGE)
    edit(path, words("add_part instrument=flute position=1"))
    part = scores_of(*resaved([path]))[2][0]
    assert [measure.xpath(".//pitch/text()") for measure in part.measures[2:4]] == [["60"], []]
    assert part.score.xpath("Tracklist/@sTrack") == ["9"]


def test_a_part_of_two_instruments_loses_the_one_that_is_removed(fugues, tmp_path):
    path = copied(fugues[3], tmp_path)
    with edit_score(path, "violins together") as file, every_staff(file) as every:
        first, second = every[4:6]
        for own in (*second.opening_frames, *second.body.iter("Tempo")):
            own.getparent().remove(own)
        file.root.find("Score").remove(second.score)
        first.part.addnext(second.part)
        first.body.addnext(second.body)
        for element in (second.setup, second.body):
            element.set("id", "2")
    edit(path, words("remove_part part=1"))
    (saved,) = resaved([path])
    assert_in_step(path, saved, 3)


@pytest.mark.parametrize("seed", range(2))
def test_random_music_reaches_the_parts(tmp_path, seed):
    document = random_plan(random.Random(seed), bar_count=8)
    frame = [{key: bar[key] for key in ("time", "key") if key in bar} | {"p.1": "R"} for bar in document["bars"]]
    parts = [{"id": "fl", "name": "Flute"}, {"id": "p", "name": "Piano"}]
    path = open_in_musescore_4(made_by_musescore(tmp_path, plan(*frame, parts=parts)), make_parts=True).mscz
    write_passage(path, json.loads(json.dumps({"bars": document["bars"]}).replace('"p.', '"piano.')))
    assert_in_step(path, *resaved([path]), 2)


@pytest.mark.parametrize("written", ["guitar.1", "guitar.2"])
def test_a_staff_and_its_tablature_follow_each_other(tmp_path, written):
    path = shipped_with_musescore("02-Guitar_+_Tablature.mscx", tmp_path)
    write_passage(path, {"bars": [{"bar": 1, written: "(E4/4 F#4 G4) [E3 C#4]~"}, {"bar": 2, written: "[E3 C#4]/1"}]})
    write_passage(path, {"bar": 3, written: "F#4/1"})
    (saved,) = resaved([path])
    assert_in_step(path, saved, 0)
    assert scores_of(saved)[0][1].measures[0].xpath(".//fret/text()")[:3] == ["0", "2", "3"]
    with pytest.raises(UsageError, match=r"bar 1: guitar\.1 and guitar\.2 are linked"):
        write_passage(path, {"bar": 1, "guitar.1": "E4/1", "guitar.2": "G4/1"})


@pytest.mark.parametrize("name", TRIO_EDITS)
def test_links_by_identifier_are_kept_and_made(tmp_path, name):
    path = saved_by_4("trio-with-parts.mscz", tmp_path)
    write_passage(path, {"bars": [{"bar": 7, "flute": "(F5/4!f!< 3:2{D5/8 E5 F5} G5/2)!end!trill"}]})
    edit(path, words(TRIO_EDITS[name]))
    assert_alike(path, 3 - ("removed" in name), with_lines=True)
    if named_musescore_4():
        assert_alike(open_in_musescore_4(path).mscz, 3 - ("removed" in name), with_lines=True)
    bodies = [staff.body for staves in scores_of(path) for staff in staves]
    names = [name for body in bodies for name in body.xpath(".//eid/text()")]
    assert len(names) == len(set(names)) > 100
    assert not any(body.xpath(".//linked | .//linkedMain") for body in bodies)


def test_a_part_that_is_out_of_step_is_refused(fugues, tmp_path):
    path = copied(fugues[3], tmp_path)
    with edit_score(path, "damage") as file:
        file.root.find("Score/Score/Staff").remove(file.root.find("Score/Score/Staff/Measure"))
    with pytest.raises(InputError, match=r"Violin I has not as many bars.*drop_linked_parts"):
        edit(path, ["append_bars"])
    assert edit(path, ["drop_linked_parts", "append_bars"]).bars == 30


def test_a_change_of_instrument_reaches_the_part(fugues, tmp_path):
    path = copied(fugues[3], tmp_path)
    write_passage(path, {"bars": [{"bar": 5, "violin_ii": "!instrument'clarinet in A' !key:-3 C5/1"}]})
    (saved,) = resaved([path])
    assert_in_step(path, saved, 4)
    assert [len(staves[0].score.xpath("Staff//InstrumentChange")) for staves in scores_of(saved)] == [1, 0, 1, 0, 0]
    assert read_passage(saved, bars="5").passage["bars"][0]["violin_ii"] == "C5/1!instrument'clarinet in A'"
