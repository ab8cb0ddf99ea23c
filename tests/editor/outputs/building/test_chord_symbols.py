"""Chord symbols and diagrams in a built score, judged by what each MuseScore makes of it."""

import pymupdf
import pytest
from lxml import etree
from support.chord_spellings import SPELLINGS
from support.midi import played_notes
from support.plans import compiled, musicxml, plan
from support.programs import real_musescore, real_musescore_4

from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.notation.chord_qualities import semitones_of
from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.plan.from_score import plan_of
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.mscx.file import load_file
from scorewright.editor.outputs.building.build import build_mscz
from scorewright.pipeline.operations.edit import transpose
from scorewright.pipeline.operations.passages import write_passage

GERMAN = [
    "C4/2!chord:Hm!diagram'x24432 barre 2' C4!chord:B!diagram'x 13 15 15 15 13 barre 13'",
    "C4/2!chord'(E)'!chord:D/Fis C4!diagram:0003",
    "C4/2!chord:N.C. C4!chord:EsΔ7",
]


@pytest.fixture(params=[real_musescore, real_musescore_4], ids=["usual", "4"])
def convert(request, tmp_path):
    def converted(document, *suffixes):
        musescore, path = request.param(), tmp_path / "score.mscz"
        assert build_mscz(compiled(document).score, claim(path), musescore).dropped == []
        return [musescore.convert(path, path.with_suffix(suffix))[0] for suffix in suffixes]

    return converted


def marks(score):
    document = plan_of(score)
    names = [sorted(d.mark.value for d in bar.staves[0].directions if d.mark.name != "key") for bar in score.bars]
    return document.get("chord_names"), names


def test_musescore_gives_every_spelling_its_tones(convert):
    wanted = [(spelling, set(tones)) for tones, spellings in SPELLINGS.items() for spelling in spellings.split()]
    (path,) = convert(plan(*(f"C4/1!chord'{spelling}'" for spelling, _ in wanted)), ".musicxml")
    score, _ = read_musicxml(etree.parse(path).getroot(), "score")
    chords = [parse_chord(m.value) for bar in score.bars for _, m in bar.staves[0].directions if m.name == "chord"]
    found = zip(wanted, (semitones_of(chord.quality) for chord in chords), strict=True)
    assert [(spelling, tones) for (spelling, meant), tones in found if tones != meant] == []


def test_german_names_capo_chords_and_diagrams_are_saved_and_printed(convert):
    again, printed, exported = convert(plan(*GERMAN), ".again.mscz", ".pdf", ".musicxml")
    assert marks(read_mscz(again)) == marks(compiled(plan(*GERMAN)).score)
    text = "".join(pymupdf.open(printed)[0].get_text().split())
    assert [name for name in ("Hm", "Fis", "Es") if name not in text] == []
    frame = etree.parse(exported).find(".//frame")
    assert {(note.findtext("string"), note.findtext("fret")) for note in frame.iter("frame-note")} >= {
        ("5", "2"),
        ("4", "4"),
        ("2", "3"),
    }


def test_musicxml_carries_them():
    score, losses = read_musicxml(musicxml(plan(*GERMAN)), "score")
    assert (marks(score), losses) == (marks(compiled(plan(*GERMAN)).score), [])


def test_transposing_gives_diagrams_the_new_chords_shapes(tmp_path):
    path = tmp_path / "score.mscz"
    build_mscz(compiled(plan("C4/1!chord:G!diagram:320003")).score, claim(path), real_musescore())
    transpose(path, semitones=2)
    assert marks(read_mscz(path)) == (None, [["A", "x02220"]])


def test_a_chord_symbol_saved_inside_its_diagram_outlasts_it(tmp_path):
    path = tmp_path / "score.mscz"
    build_mscz(compiled(plan("C4/1!chord:G!diagram:320003")).score, claim(path), real_musescore())
    file = load_file(path)
    file.root.find(".//FretDiagram").insert(0, file.root.find(".//Harmony"))
    path.write_bytes(file.packed())
    assert marks(read_mscz(path)) == (None, [["320003", "G"]])
    write_passage(path, {"bars": [{"bar": 1, read_mscz(path).staff_ids[0]: "C4/1!chord:G"}]})
    assert marks(read_mscz(path)) == (None, [["G"]])


def test_a_capo_chord_is_not_played(tmp_path):
    musescore, path = real_musescore_4(), tmp_path / "score.mscz"
    build_mscz(compiled(plan("r/1!chord:GΔ!chord'(EΔ)'")).score, claim(path), musescore)
    tracks = played_notes(musescore.convert(path, path.with_suffix(".mid"))[0])
    assert {note.pitch % 12 for track in tracks for note in track} == {7, 11, 2, 6}
