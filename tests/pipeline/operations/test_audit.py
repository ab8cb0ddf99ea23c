import pytest
from support.audit import audit_instruments
from support.other_musicxml import Part, musicxml, write_musicxml
from support.programs import real_musescore

from scorewright.core.errors import InputError
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.mscx.elements.finish import set_instruments
from scorewright.pipeline.operations.audit import instrument_audit

CLARINET = {"sound": "wind.reed.clarinet.bflat", "program": 72}
VIOLIN = Part("Violino I", ("G3", ("pizz.", "E7")), "strings.violin", 41)
SOUND = [
    VIOLIN,
    Part("Klarinette in B", ("E3", "C6"), **CLARINET, transpose=(-1, -2)),
    Part("Viola", ("C3", "C4"), "strings.group", 49),
    Part("Alto", ("C4", "C4"), "voice.female", 54, lyric="la"),
    Part("Trombone", ("C4", "C5"), "brass.trombone", 58, transpose=(-8, -14)),
    Part("Triangolo", ("x", "x"), "metal.triangle", drum=81),
]
TRAPS = [
    (Part("Oboe", sound="wind.reed.oboe"), "program", "no MIDI program"),
    (Part("Oboe", sound="wind.reed.oboe", program=1), "program", "plays as piano"),
    (Part("Oboe", sound="wind.reed.oboe", program=68), "program", "plays as baritone saxophone"),
    (Part("Oboe", program=69), "sound_id", "MuseScore 4 will guess"),
    (Part("Oboe", sound="keyboard.piano", program=69), "sound_id", "take it for piano"),
    (Part("Clarinet in Bb", **CLARINET), "transposition", "does not transpose"),
    (Part("Clarinet", **CLARINET), "transposition", "does not transpose"),
    (
        Part("Clarinet in A", **CLARINET, transpose=(-1, -2)),
        "transposition",
        "by -2 semitones, and clarinet in A by -3",
    ),
    (Part("Cello", ("C3", "C1", "D1"), "strings.cello", 43), "range", "sounds C1, below the range of cello"),
    (Part("Tenor", ("C4", "A5"), "voice.tenor", 53), "range", "in bar 2;"),
    (Part("Snare", sound="drum.snare-drum"), "kit", "no drum map"),
    (Part("Timpani", ("x",), "drum.timpani", drum=38), "kit", "timpani is pitched"),
    (Part("Staff 1"), "unknown", "nothing says"),
    (Part("Alto", sound="voice.alto", program=53), "unknown", "if it is the viola"),
]


def test_sound_parts_pass(tmp_path):
    audit = instrument_audit(write_musicxml(tmp_path / "a.musicxml", *SOUND))
    assert (audit.status, audit.findings) == ("pass", [])
    assert "2. Klarinette in B: clarinet in Bb" in audit.text()


@pytest.mark.parametrize(("part", "kind", "words"), TRAPS)
def test_each_trap_is_one_finding(tmp_path, part, kind, words):
    audit = instrument_audit(write_musicxml(tmp_path / "a.musicxml", VIOLIN, part))
    assert (audit.status, [(finding.part, finding.kind) for finding in audit.findings]) == ("needs_review", [(2, kind)])
    assert words in audit.findings[0].message


def test_what_musescores_command_line_drops_is_found_in_the_mscz(tmp_path):
    source = write_musicxml(tmp_path / "a.musicxml", *SOUND)
    (mscz,) = real_musescore().convert(source, tmp_path / "a.mscz")
    root = read_score_xml(mscz)
    if root.get("version").startswith("3"):
        missing = [finding.part for finding in instrument_audit(mscz).findings if finding.kind == "sound_id"]
        assert missing == [1, 2, 3, 4, 5, 6]
        set_instruments(root, [find_instrument(part.name) for part in SOUND])
        assert audit_instruments(root) == [
            'part 1 (Violino I): "pizz." does not change the sound, in bar 2; import and build the score'
        ]
    root.xpath("Score/Staff[last()]//pitch")[1].text = "3"
    assert "not in its drum map, in bar 2" in audit_instruments(root)[-1]


@pytest.mark.parametrize(
    ("printed", "instrument", "found"),
    [
        ("Corni", "horn in C alto", "horn in C alto"),
        ("Trombone 3", "bass trombone", "bass trombone"),
        ("Solo", "oboe", "oboe"),
        ("Viola", "violin", "viola"),
        ("Horn", "English horn", "horn in F"),
    ],
)
def test_the_instruments_own_name_counts_where_it_agrees_with_the_printed_one(tmp_path, printed, instrument, found):
    content = musicxml(Part(instrument, sound=find_instrument(instrument).sound, transpose=(-4, -7)))
    (tmp_path / "a.xml").write_text(content.replace(f"<part-name>{instrument}", f"<part-name>{printed}"))
    assert instrument_audit(tmp_path / "a.xml").parts[0].instrument == found


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html/>", "not a MuseScore or MusicXML score"),
        ("<score-partwise/>", "no parts"),
        (musicxml(Part(notes=("H4",))), "has the pitch H4"),
        (musicxml(Part(notes=("Cnan",))), "'nan', not a number"),
    ],
    ids=["other XML", "no parts", "note name", "number"],
)
def test_a_file_that_is_no_score_is_refused(tmp_path, content, cause):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(InputError, match=rf"a\.xml: .*{cause}"):
        instrument_audit(tmp_path / "a.xml")
