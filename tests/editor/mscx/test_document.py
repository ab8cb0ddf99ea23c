"""MSCX trees written out here, for forms that no MuseScore on this side of 4.0 saves."""

import pytest
from support.decorated_scores import mscx

from scorewright.core.language.printer import format_staff_bar
from scorewright.editor.edits.passages.applying import apply_passage
from scorewright.editor.mscx.document import ScoreDocument
from scorewright.editor.mscx.elements.spanners import find_spans, keeping_spanners, places_of
from scorewright.editor.mscx.file import ScoreFile

REST = "<Rest><durationType>measure</durationType><duration>2/4</duration></Rest>"
CLARINET = (
    "<longName>Clarinet</longName><transposeDiatonic>-1</transposeDiatonic><transposeChromatic>-2</transposeChromatic>"
)


def write(root, *texts, at=1):
    passage = {"bars": [{ScoreDocument(ScoreFile(root)).score.staff_ids[0]: text} for text in texts]}
    return apply_passage(ScoreFile(root), passage, at, "score")


def text(root, number=1):
    bar = ScoreDocument(ScoreFile(root)).score.bars[number - 1]
    return " | ".join(format_staff_bar(bar.staves[0], bar))


@pytest.mark.parametrize(
    ("version", "paths"),
    [
        (
            "3.01",
            {
                "KeySig/accidental": "2",
                "Harmony/base": "13",
                ".//Tremolo/subtype": "r16",
                ".//Articulation/subtype": "ornamentMordent",
            },
        ),
        ("3.02", {".//Articulation/subtype": "ornamentShortTrill"}),
        ("4.20", {"KeySig/concertKey": "0", "KeySig/actualKey": "2", ".//Tremolo/subtype": "r16"}),
        ("4.60", {"Harmony/harmonyInfo/bass": "13", ".//TremoloSingleChord/subtype": "r16"}),
    ],
)
def test_each_format_gets_its_own_forms(version, paths):
    root = mscx(REST, version=version, instrument=CLARINET)
    write(root, "!key:2 F5/2!prall!trem:2!chord:Dm/F")
    voice = root.find(".//voice")
    assert {path: voice.findtext(path) for path in paths} == paths
    assert [voice.findtext(f".//Note/{tag}") for tag in ("pitch", "tpc", "tpc2")] == ["76", "18", "20"]
    assert text(root) == "!key:2 F5/2!prall!trem:2!chord:Dm/F"


def test_a_score_shown_at_concert_pitch_is_read_as_written():
    note = "<Chord><durationType>half</durationType><Note><pitch>70</pitch><tpc>12</tpc><tpc2>14</tpc2></Note></Chord>"
    root = mscx(
        f"<KeySig><accidental>-2</accidental></KeySig>{note}",
        instrument=CLARINET,
        style="<concertPitch>1</concertPitch>",
    )
    assert text(root) == "C5/2"


def test_a_change_of_instrument_changes_the_transposition():
    root = mscx(REST, f"<InstrumentChange><Instrument>{CLARINET}</Instrument></InstrumentChange>{REST}")
    write(root, "C5/2", "C5/2")
    assert ([pitch.text for pitch in root.iter("pitch")], root.find(".//InstrumentChange") is not None) == (
        ["72", "70"],
        True,
    )


def test_drums_are_written_by_the_files_own_kit():
    kit = "".join(
        f"<Drum pitch='{key}'><head>{head}</head><line>3</line></Drum>" for key, head in ((38, "normal"), (37, "cross"))
    )
    root = mscx(REST, instrument=f"<useDrumset>1</useDrumset>{kit}", staff="<StaffType group='percussion'/>")
    write(root, "C5/4 C5!head:x")
    assert ([pitch.text for pitch in root.iter("pitch")], text(root)) == (["38", "37"], "C5/4 C5!head:x")


def test_frets_are_written_by_the_files_own_tuning():
    strings = "".join(f"<string>{pitch}</string>" for pitch in (38, 45, 50))
    root = mscx(
        REST,
        instrument=f"<longName>Guitar</longName><StringData>{strings}</StringData>",
        staff="<StaffType group='tablature'/>",
    )
    write(root, "3f2/2")
    assert [root.findtext(f".//Note/{tag}") for tag in ("pitch", "string", "fret")] == ["40", "2", "2"]


def test_a_far_8va_line_and_a_long_slur_are_seen_from_a_few_bars():
    root = mscx(*[REST] * 20)
    write(root, "(C5/2!8va", *["C5/2"] * 8, "C5/2)", *["C5/2"] * 9, "C5/2!8-end")
    write(root, "D6/4 E6", at=10)
    assert [pitch.text for pitch in root.findall(".//Measure")[9].iter("pitch")] == ["74", "76"]
    assert sorted(span.kind for span in find_spans(places_of(root.find("Score")))) == ["Ottava", "Slur"]


def test_melismas_and_hyphens():
    root = mscx(REST, REST)
    write(root, "C5/4'Glo-' D5'ry_'", "E5/4 F5'be~a'")
    lyrics = [(lyric.findtext("syllabic"), lyric.findtext("ticks")) for lyric in root.iter("Lyrics")]
    assert (lyrics, text(root, 2)) == ([("begin", None), ("end", "480"), (None, None)], "E5/4 F5'be~a'")


@pytest.mark.parametrize(
    ("deleted", "expected"),
    [
        (0, ["C5/4~!slur:1!< C5", "C5/2!slur-end:1!end"]),
        (1, ["C5/2!slur:1!<", "C5/2!slur-end:1!end"]),
        (2, ["C5/2~!slur:1!<", "C5/4~ C5!slur-end:1!end"]),
    ],
)
def test_deleting_a_bar_shortens_slurs_and_lines_and_drops_its_ties(deleted, expected):
    root = mscx(REST, REST, REST, REST)
    write(root, "(C5/2~!<", "C5/4~ C5", "C5/2)!end", at=2)
    with keeping_spanners(root.find("Score")):
        root.find("Score/Staff").remove(root.findall(".//Measure")[deleted + 1])
    assert [text(root, 2), text(root, 3)] == expected
