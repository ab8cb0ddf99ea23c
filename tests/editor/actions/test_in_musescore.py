"""Every edit, judged by what real MuseScore 3 and the core of MuseScore 4 make of the saved file."""

from fractions import Fraction
from typing import NamedTuple

import pytest
from lxml import etree
from support.actions import BAR, act, note, step
from support.midi import DRUM_CHANNEL, played_notes
from support.plans import notes
from support.programs import real_musescore
from support.webmscore import open_in_musescore_4

from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.actions.table import ACTIONS
from scorewright.pipeline.operations.create_score import create_score

PARTS = [{"name": name, "instrument_id": name} for name in ("violin", "flute", "drum set", "viola", "tuba")]


def at(bar, beat=1, **more):
    return {"startTick": (bar - 1) * BAR + (beat - 1) * 480, "staff": 0, **more}


STEPS = [
    step("insertMeasure"),
    step("appendMeasure", count=2),
    step("addInstrument", instrumentId="oboe"),
    step("setPartInstrument", part=1, instrumentId="bb-clarinet"),
    step("setInstrumentSound", staff=5, instrumentId="trumpet"),
    step("setTimeSignature", numerator=3, denominator=4, measure=7),
    step("processSequence", sequence=[note(pitch) for pitch in (72, 74, 76, 76)]),
    step("addChord", pitches=[60, 63, 67], tpcs=[14, 23, 15], duration="3/4"),
    note(69, "1/2"),
    step("addTupletRun", ratio="3/2", duration="1/4", pitches=[71, None, 72]),
    step("addTuplet", ratio="5/4", duration="1/4"),
    note(74, "1/16"),
    note(55, "1/4", **at(1, 2, voice=1)),
    *(note(pitch, "1/1", **at(bar)) for bar, pitch in ((4, 60), (5, 62), (6, 64))),
    step("addRest", duration="1/2", **at(4, 3)),
    note(79, "3/4", **at(7)),
    step("deleteSelection", measure=7),
    step("transposeChromatic", semitones=3, staff=0, startMeasure=5, endMeasure=5),
    step("transposeDiatonic", steps=1, staff=0, startMeasure=6, endMeasure=6),
    note(60, "1/2", staff=1, measure=1),
    step("addPercussionNote", pitches=[36, 42], duration="1/4", staff=2, measure=1),
    note(60, staff=3, measure=1),
    note(40, staff=4, measure=1),
    note(70, staff=5, measure=1),
    step("transposeToKey", key="D", staff=5, endMeasure=1),
    step("addTie", **at(1, 3)),
    step("addSlur", ticks=480, **at(1)),
    step("addGraceNote", type="acciaccatura", pitch=59, **at(4)),
    step("addGraceSlur", **at(4)),
    step("addGraceNotes", type="grace16", notes=[{"pitch": 67}, {"pitch": 69}], **at(6)),
    step("addHairpin", type="dim", ticks=1440, **at(1)),
    step("addLyrics", lyrics=["Hal-", "le-", "lu & ja"], **at(1)),
    step("addDynamic", type="ff", **at(1)),
    step("addDynamic", type="pp", **at(5)),
    step("deleteNotation", kind="dynamic", **at(5)),
    step("addArticulation", type="accentstaccato", **at(1)),
    step("addOrnament", type="mordent", **at(1, 2)),
    step("addTremolo", type="r16", **at(5)),
    step("addArpeggio", type="up", **at(2)),
    step("addFermata", **at(7)),
    step("setAccidental", pitch=60, type="natural", bracket="parentheses", **at(4)),
    step("setNoteHead", pitch=67, type="diamond", **at(2)),
    step("addStaffText", text="dolce <sempre>", **at(2)),
    step("addTechniqueText", text="pizz.", **at(6)),
    step("addRehearsalMark", text="B", **at(3)),
    step("addChordSymbol", text="Bb7", **at(5)),
    step("setTempo", bpm=60, beatUnit="dottedQuarter", text="Lento", **at(2)),
    step("addClef", type="tenor", **at(4)),
    step("addKeySignature", key="Eb", measure=7),
    step("setKeySignature", staff=1, measure=3, fifths=-1),
    step("setBarline", type="double", measure=2),
    step("setBarline", type="endRepeat", measure=7),
    step("setLayoutBreak", measure=3, type="page"),
    step("setPageLayout", widthMm=200, heightMm=300, leftMm=18, rightMm=12, topMm=20, bottomMm=16),
    step("setStaffVisible", staff=4, visible=False),
    step("setStaffMute", staff=3, mute=True),
]
# What the exported MusicXML must have, in a part and a bar.
EXPECTED = [
    (1, 1, "note[pitch/step='C']/notations/slur[@type='start']"),
    (1, 1, "note[pitch/step='D']/notations/slur[@type='stop']"),
    (1, 1, "note[3]/tie[@type='start']"),
    (1, 1, "note[4]/tie[@type='stop']"),
    (1, 1, "direction//wedge[@type='diminuendo']"),
    (1, 1, "direction//dynamics/ff"),
    (1, 1, "note[1]/lyric[syllabic='begin' and text='Hal']"),
    (1, 1, "note[3]/lyric[syllabic='end' and text='lu & ja']"),
    (1, 1, "note[1]/notations/articulations[accent and staccato]"),
    (1, 1, "note[2]/notations/ornaments/mordent"),
    (1, 2, "note[pitch/step='A']/tie[@type='start']"),
    (1, 2, "note[1]/notations/arpeggiate[@direction='up']"),
    (1, 2, "note[pitch/step='G' and notehead='diamond']"),
    (1, 2, "direction//words[.='dolce <sempre>']"),
    (1, 2, "direction[contains(., 'Lento')]/sound[@tempo=90]"),
    (1, 2, "barline[bar-style='light-light']"),
    (1, 3, "direction//rehearsal[.='B']"),
    (1, 3, "following-sibling::measure[1]/print[@new-page='yes']"),
    (1, 3, "(. | following-sibling::measure[1])/attributes/clef[sign='C' and line=4]"),
    (1, 4, "note[grace/@slash='yes']/notations/slur[@type='start']"),
    (1, 4, "note[not(grace)]/accidental[.='natural' and @parentheses='yes']"),
    (1, 5, "note/notations/ornaments/tremolo[.=2]"),
    (1, 5, "harmony[root/root-step='B' and root/root-alter=-1 and kind='dominant']"),
    (1, 5, "self::*[not(.//dynamics)]"),
    (1, 6, "note[1][grace and pitch/step='G' and type='16th']"),
    (1, 7, "note[rest]/notations/fermata"),
    (1, 7, "attributes[key/fifths=-3 and time/beats=3]"),
    (1, 7, "barline/repeat[@direction='backward']"),
    (2, 1, "attributes[transpose/chromatic=-2 and key/fifths=2]"),
    (2, 3, "attributes/key[fifths=-1]"),
    (6, 1, "attributes/key[fifths=2]"),
    (6, 7, "self::*[not(following-sibling::measure)]"),
]
# Bar, and then each note's onset, pitch and length in quarters.
VIOLIN = {
    1: "0 C5 1, 1 D5 1, 1 G3 1, 2 E5 1, 3 E5 1",
    2: "0 C4 3, 0 D#4 3, 0 G4 3, 3 A4 1",
    3: "0 A4 1, 1 B4 1/3, 5/3 C5 1/3, 2 D5 1/5",
    4: "0 B3 0, 0 C4 2",
    5: "0 F4 4",
    6: "0 A4 0, 0 F4 4, 0 G4 0",
}


class Judged(NamedTuple):
    root: etree._Element
    tracks: list
    resaved: etree._Element
    judge: str


@pytest.fixture(scope="module", params=["3 in 3", "3 in 4", "4 in 4"])
def judged(request, tmp_path_factory):
    path, musescore = tmp_path_factory.mktemp("judged") / "edited.mscz", real_musescore()
    create_score({"measures": 4, "parts": PARTS}, output_path=path)
    if request.param.startswith("4"):
        path = open_in_musescore_4(path).mscz
    act(path, *STEPS)
    if request.param.endswith("3"):
        exported = musescore.convert(path, *[path.with_name(f"out.{kind}") for kind in ("mscz", "musicxml", "mid")])
    else:
        exported = vars(open_in_musescore_4(path)).values()
    resaved, musicxml, midi = exported
    return Judged(etree.parse(musicxml).getroot(), played_notes(midi), read_score_xml(resaved), request.param)


def test_the_steps_hold_every_edit():
    assert {each["action"] for each in STEPS} == {name for name, action in ACTIONS.items() if action.kind == "edit"}


def test_the_notes(judged):
    expected = [
        (1, bar, Fraction(onset), pitch, Fraction(length))
        for bar, text in VIOLIN.items()
        for onset, pitch, length in map(str.split, text.split(","))
    ]
    found = notes(judged.root)
    assert [each for each in found if each[0] == 1] == expected
    assert [(each[0], each[3]) for each in found if each[0] in (2, 6)] == [(2, "D4"), (6, "C5")]


def test_the_marks(judged):
    assert [
        row for row in EXPECTED if not judged.root.xpath("part[$p]/measure[$m]", p=row[0], m=row[1])[0].xpath(row[2])
    ] == []


def test_the_page_and_the_hidden_staff(judged):
    scale = float(judged.root.findtext("defaults/scaling/millimeters")) / 40
    sizes = judged.root.xpath("defaults/page-layout/*[not(*)] | defaults/page-layout/page-margins[last()]/*")
    found = {size.tag: round(float(size.text) * scale) for size in sizes}
    names = ("page-width", "page-height", "left-margin", "top-margin", "bottom-margin")
    assert [found[name] for name in names] == [200, 300, 18, 20, 16]
    # MuseScore exports the facing page's left margin as the right one, so measure a full line instead.
    line = judged.root.xpath(
        "part[1]/measure[position() <= 3]/@width | part[1]/measure[1]//system-margins/left-margin/text()"
    )
    assert round(sum(map(float, line)) * scale) == 200 - 18 - 12
    assert [part.findtext("show") == "0" for part in judged.resaved.findall("Score/Part")] == [n == 4 for n in range(6)]


def test_the_sounds(judged):
    heard = {(played.pitch, played.program) for track in judged.tracks for played in track}
    # The clarinet at its sounding pitch, and the oboe that plays as a trumpet.
    assert {(60, 72), (72, 57)} <= heard
    assert {played.pitch for track in judged.tracks for played in track if played.channel == DRUM_CHANNEL} == {36, 42}
    if judged.judge == "3 in 3":
        assert (65, 46) in heard, "pizzicato"
        assert [part.findtext(".//mute") == "1" for part in judged.resaved.findall("Score/Part")] == [
            n == 3 for n in range(6)
        ]
