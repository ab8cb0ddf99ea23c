"""What must hold whichever MuseScore builds, judged by the file that it saves again and by its MIDI."""

import json

import pytest
from lxml import etree
from support.midi import played_notes
from support.plans import PIANO, compiled, musicxml, plan
from support.programs import real_musescore, real_musescore_4

from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.plan.from_score import plan_of
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.mscx.file import format_version
from scorewright.editor.outputs.building.build import build_mscz
from scorewright.pipeline.api import import_score


class Builder:
    def __init__(self, musescore, folder):
        self.musescore, self.path = musescore, folder / "score.mscz"

    def __call__(self, document):
        result = compiled(document)
        assert result.errors == []
        assert build_mscz(result.score, claim(self.path), self.musescore).dropped == []
        return self

    def converted(self, suffix):
        return self.musescore.convert(self.path, self.path.with_suffix(suffix))[0]

    def heard(self):
        return [note for track in played_notes(self.converted(".mid")) for note in track]

    def again(self):
        return self.converted(".again.mscz")


@pytest.fixture(params=[real_musescore, real_musescore_4], ids=["usual", "4"])
def build(request, tmp_path):
    return Builder(request.param(), tmp_path)


def staves(path, part="piano"):
    return [[bar[f"{part}.{staff}"] for staff in (1, 2)] for bar in plan_of(read_mscz(path))["bars"]]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ([{}, {"repeat": "both", "times": 3}, {}], "12223"),
        ([{}, {"volta": "1"}, {"volta": "1", "repeat": "end"}, {"volta": "2"}], "12314"),
        ([{}, {"volta": "1-2", "repeat": "end"}, {"volta": "3"}], "121213"),
        ([{"jump": "Fine"}, {"jump": "Da Capo al Fine"}], "121"),
        ([{}, {"sign": "segno", "jump": "To Coda"}, {"jump": "D.S. al Coda"}, {"sign": "coda"}], "12324"),
        ([{}, {"movement": "II"}, {"repeat": "end"}], "12323"),
        ([{}, {"s": "%"}, {}], "113"),
    ],
)
def test_repeats_and_jumps_play_in_order(build, fields, expected):
    scale = {60: "1", 62: "2", 64: "3", 65: "4"}
    bars = [{"s": f"{step}4/1", **bar} for step, bar in zip("CDEF", fields, strict=False)]
    assert "".join(scale[note.pitch] for note in build(plan(*bars)).heard()) == expected


def test_movements_and_marks_are_kept_in_the_format_of_the_musescore_that_builds(build):
    built = build(plan("C4/1!portato", {"movement": "II. Lento", "s": "D4/2!gliss A4"}))
    assert format_version(read_score_xml(built.path)) == built.musescore.major_version()
    assert [bar.movement for bar in read_mscz(built.again()).bars] == [None, "II. Lento"]


def test_cues_and_a_tablature_under_its_staff_are_silent(build):
    parts = [{"id": "gt", "name": "Guitar", "clefs": ["treble8vb", "tab"], "small": True}]
    built = build(plan({"gt.1": "cue{C4/2} E4", "gt.2": "r/2 1f0"}, parts=parts))
    assert [note.pitch for note in built.heard()] == [64]
    assert read_mscz(built.again()).parts[0].small


def test_pizzicato_and_mutes_sound(build):
    parts = [{"id": "vn", "name": "Violin"}, {"id": "tp", "name": "Trumpet in C"}]
    bar = {"vn": "C5/4 C5!pizz C5/2!arco", "tp": "E4/4 E4!tech'con sord.' E4/2!tech'senza sord.'"}
    assert [note.program for note in build(plan(bar, parts=parts)).heard()] == [41, 46, 41, 57, 60, 57]


def test_a_change_of_instrument_changes_the_sound(build):
    parts = [{"id": "s", "name": "Clarinet in Bb"}]
    document = plan("C5/1", "!instrument'clarinet in A' C5/1", "C5/1!instrument:flute", parts=parts)
    built = build(document)
    assert [(note.pitch, note.program) for note in built.heard()] == [(70, 72), (69, 72), (72, 74)]
    for score in (read_mscz(built.again()), read_musicxml(musicxml(document), "score")[0]):
        texts = [bar["clarinet_in_bb"] for bar in plan_of(score)["bars"]]
        assert texts == ["C5/1", "C5/1!instrument'clarinet in A'", "C5/1!instrument:flute"]


def test_grace_notes_keep_their_staff_and_their_ties(build):
    bars = [
        {"p.1": "A5/2 D5 grace{C5/16 D5}", "p.2": "F2/1"},
        {"p.1": "slash{E5/8~} [C5 E5]/1", "p.2": "r/2 grace{G2/16 A2} r/2"},
    ]
    built = build(plan(*bars, parts=PIANO))
    first, second = staves(built.again())
    assert first == ["A5/2 D5 after{C5/16 D5}", "F2/1"]
    assert second[0] == "slash{E5/8~} [C5 E5]/1"
    assert sorted(note.pitch for note in built.heard()) == [41, 43, 45, 72, 72, 74, 74, 76, 81]


@pytest.mark.parametrize("way", ["up", "down"])
def test_stems_on_a_beam_across_the_staves_point_as_written(build, way):
    text = f"<C3/8!staff:2!stem:{way} G3!staff:2!stem:{way} E4!stem:{way} G4!stem:{way}> r/2"
    drawn = read_score_xml(build(plan({"p.1": text, "p.2": "s/1"}, parts=PIANO)).converted(".musicxml"))
    assert [(note.findtext("staff"), note.findtext("stem")) for note in drawn.iterfind(".//note[pitch]")] == [
        *[("2", way)] * 2,
        *[("1", way)] * 2,
    ]


def test_a_chord_lies_on_two_staves_with_one_stem(build):
    bar = {"p.1": "[G3~!staff:2 E4 G4]/2 3:2{[G3!staff:2 E4]/4 F4 G4}", "p.2": "C2/1"}
    built = build(plan(bar, parts=PIANO))
    assert sorted(note.pitch for note in built.heard()) == [36, 55, 64, 64, 65, 67, 67]
    drawn = read_score_xml(built.converted(".musicxml")).iterfind(".//note[pitch]")
    lower = [(note.findtext("pitch/step"), note.findtext("stem")) for note in drawn if note.findtext("staff") == "2"]
    assert lower == [("C", None), ("G", "up"), ("G", "up")]
    saved = read_score_xml(built.again())
    # From G3, the top space of the lower staff, past E4, the bottom line of the upper.
    gap = float(saved.findtext(".//vspacerFixed"))
    assert [float(extra.text) + 3.5 > gap + 0.5 for extra in saved.iterfind(".//Stem/userLen")] == [True, True]


def test_one_arpeggio_covers_two_voices_or_two_staves(build):
    bar = {"p.1": ["[E5 G5]/2!arp [E5 G5]!arp:across", "[E4 G4]/2!arp r"], "p.2": "[C3 G3]/2!arp [C3 G3]!arp"}
    signs = read_score_xml(build(plan(bar, parts=PIANO)).again()).iter("Arpeggio")
    drawn = [
        (round(float(sign.findtext("userLen2") or 0), 1), int(sign.findtext("span") or 1) > 1)
        for sign in signs
        if sign.findtext("visible") != "0"
    ]
    assert drawn == [(3.5, False), (0, True), (0, False)]


def test_lone_pedals_and_figures_in_brackets_or_above_come_back(build):
    bass = "C3/2!figures'(6) [#]4'!ped:alone D3!figures^'(7 5)'!ped:alone"
    document = plan({"p.1": "C5/1", "p.2": bass}, {"p.1": "C5/1", "p.2": "C3/1"}, parts=PIANO)
    assert compiled(document).problems == []
    for score in (read_mscz(build(document).again()), read_musicxml(musicxml(document), "score")[0]):
        assert sorted(score.bars[0].staves[1].directions) == sorted(
            compiled(document).score.bars[0].staves[1].directions
        )


def drawn(built, kind):
    """The (x, y) of each such sign on the first page, from left to right."""
    page = etree.parse(built.converted(".svg"))
    matrices = (sign.get("transform").rstrip(")").split(",") for sign in page.iterfind(f".//*[@class='{kind}']"))
    return sorted((float(matrix[4]), float(matrix[5])) for matrix in matrices)


def test_a_rest_stands_at_its_height_beside_any_other_voice(build):
    bars = [
        "r/4 r!at:D5 r!at:D5 r!at:D5",
        {"s": ["r/4!at:D5 r/8!at:D5 r/16!at:D5 r!at:D5 r/4!at:D5 r!at:D5", "@1 C4/2."]},
        {"s": ["A5/1", "r/2!at:D5 r/4!at:D5 r/4!at:D5"]},
    ]
    middle, *others = (y for _, y in drawn(build(plan(*bars)), "Rest"))
    assert len(others) == 12
    assert others == pytest.approx([others[0]] * 12, abs=0.1)
    assert others[0] < middle - 10


def test_pizzicato_keeps_its_side(build):
    built = build(plan("C5/2!tech_'pizz.' C5!text'arco'", parts=[{"id": "s", "name": "Violin"}]))
    assert plan_of(read_mscz(built.again()))["bars"][0]["violin"] == "C5/2!tech_'pizz.' C5!text'arco'"


def test_an_unusual_key_suits_its_clef(build):
    built = build(plan({"key": "F#,Bb", "p.1": "F4/2 B4", "p.2": "F3/2 B2"}, parts=PIANO))
    assert plan_of(read_mscz(built.again()))["bars"][0]["key"] == "F#,Bb,"
    signs = drawn(built, "KeySig")
    # The sharp on the F line of each staff, and the flat on the B line.
    heads = [y for _, y in drawn(built, "Note")]
    assert [y for _, y in signs][1:] == pytest.approx(heads[1:], abs=0.1)


def test_the_page_and_hidden_staves_are_imported_again(build):
    page = {
        "width": 230.0,
        "height": 310.0,
        "left": 11.0,
        "right": 13.0,
        "top": 17.0,
        "bottom": 19.0,
        "staff_space": 1.5,
    }
    imported = import_score(build(plan("C4/1", page=page, hide_empty_staves=True)).again())
    document = json.loads(imported.plan_path.read_text())
    assert (document["page"], document["hide_empty_staves"]) == (page, True)


def test_a_bar_wider_than_the_line_stays_on_the_page(build):
    notes = drawn(build(plan({"length": "free", "s": "C#5/16 Db5 E#5 Fb5 " * 10})), "Note")
    width = float(etree.parse(build.converted(".2.svg")).getroot().get("viewBox").split()[2])
    assert len(notes) == 40
    assert notes[-1][0] < width * 195 / 210
