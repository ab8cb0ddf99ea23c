import pytest
from lxml import etree
from support.audit import audit_instruments
from support.midi import played_notes
from support.other_musicxml import Part, write_musicxml
from support.other_programs import editing_mscz
from support.plans import compiled, plan
from support.programs import real_musescore
from support.webmscore import open_in_musescore_4

from scorewright.core.errors import ProgramError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.elements.finish import apply_techniques, set_instruments, set_meta_tag

PARTS = [
    Part("Tromba", ("C5", ("con sord.", "D5"), "E5", ("ohne Dämpfer", "F5")), transpose=(-1, -2)),
    Part("Violino", ("C5", ("pizz.", "D5"), ("senza sord.", "E5"), ("arco", "F5"))),
    Part("Kontrabass", (("pizz.", "C3"), "D3", ("mit Bogen", "E3"), "F3"), transpose=(-7, -12)),
    Part("Oboe", ("C5", ("pizz.", "D5"), "E5", "F5")),
]
INSTRUMENTS = [find_instrument(part.name) for part in PARTS]
PROGRAMS = [[57, 60, 60, 57], [41, 46, 46, 41], [33, 33, 44, 44], [69, 69, 69, 69]]
TECHNIQUES = ["mute", "open", "pizzicato", "natural", "pizzicato", "natural"]


def programs(midi):
    return [[note.program for note in track] for track in played_notes(midi)]


def techniques(root):
    return [text.findtext("playTechType", "natural") for text in root.iter("PlayTechAnnotation")]


def finish(path):
    with editing_mscz(path) as root:
        set_instruments(root, INSTRUMENTS)
        assert apply_techniques(root, INSTRUMENTS) == len(TECHNIQUES)
        set_meta_tag(root, "scorewrightTargetId", "a&b")
    return path


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_musicxml(tmp_path_factory.mktemp("finish") / "score.musicxml", *PARTS)


@pytest.fixture(scope="module")
def finished(source):
    return finish(real_musescore().convert(source, source.with_suffix(".mscz"))[0])


def test_techniques_change_what_musescore_plays(finished, tmp_path):
    assert programs(real_musescore().convert(finished, tmp_path / "score.mid")[0]) == PROGRAMS


def test_it_all_survives_a_save_by_musescore(finished, tmp_path):
    root = read_score_xml(real_musescore().convert(finished, tmp_path / "again.mscz")[0])
    assert root.xpath("Score/Part/Instrument/instrumentId/text()") == [each.sound for each in INSTRUMENTS]
    assert root.findtext("Score/metaTag[@name='scorewrightTargetId']") == "a&b"
    assert audit_instruments(root) == []


def test_musescore_4_takes_over_the_techniques(finished):
    root = read_score_xml(open_in_musescore_4(finished).mscz)
    assert techniques(root) == TECHNIQUES
    assert root.findtext("Score/metaTag[@name='scorewrightTargetId']") == "a&b"
    assert audit_instruments(root) == []


def test_a_file_that_musescore_4_imported_is_finished_too(source):
    resaved = open_in_musescore_4(finish(open_in_musescore_4(source).mscz))
    root = read_score_xml(resaved.mscz)
    assert root.xpath("Score/Part/Instrument/@id") == ["bb-trumpet", "violin", "contrabass", "oboe"]
    assert techniques(root) == TECHNIQUES
    assert programs(resaved.midi) == PROGRAMS


def test_finishing_twice_changes_nothing(finished):
    root = read_score_xml(finished)
    before = etree.tostring(root, method="c14n2", strip_text=True)
    set_instruments(root, INSTRUMENTS)
    apply_techniques(root, INSTRUMENTS)
    assert etree.tostring(root, method="c14n2", strip_text=True) == before


def one_part():
    return etree.fromstring('<museScore version="3.01"><Score><Part><Instrument/></Part></Score></museScore>')


def test_a_replaced_sound_is_not_overruled_by_the_template():
    root = one_part()
    (part,) = compiled(plan(parts=[{"id": "voice", "sound": "wind.reed.oboe", "program": 69}])).score.parts
    set_instruments(root, [part.instrument])
    assert root.xpath("//Instrument/@id | //instrumentId/text() | //program/@value") == ["wind.reed.oboe", "68"]


def test_open_strings_are_kept_at_written_pitch():
    root = one_part()
    set_instruments(root, [find_instrument("bass guitar")])
    assert root.xpath("//StringData/string/text()") == ["40", "45", "50", "55"]


def test_a_lost_part_is_an_error():
    with pytest.raises(ProgramError, match="1 parts where 4"):
        set_instruments(one_part(), INSTRUMENTS)
