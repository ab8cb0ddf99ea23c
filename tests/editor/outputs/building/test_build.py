"""Plans built by the real MuseScore, judged by what MuseScore then makes of the saved file."""

import random
from functools import cache

import pytest
from support.midi import played_notes
from support.plans import FLUTE, PIANO, compiled, musicxml, notes, plan
from support.programs import corruption, real_musescore, require_musescore_3, stand_in
from support.random_music import random_plan
from support.webmscore import open_in_musescore_4

from scorewright.core.comparing.diff import diff_scores
from scorewright.core.errors import ProgramError, UsageError
from scorewright.core.plan.from_score import plan_of
from scorewright.core.score.source_layout import SourceLayout
from scorewright.core.storage.archive import read_archive, read_score_xml
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import ScoreDocument, read_mscz
from scorewright.editor.mscx.file import load_file
from scorewright.editor.mscx.reading.frame import last_barline
from scorewright.editor.musescore.program import MuseScore
from scorewright.editor.outputs.building.build import build_mscz

musescore = cache(real_musescore)


def built(folder, document):
    result = compiled(document)
    assert result.errors == []
    return folder / "score.mscz", build_mscz(result.score, claim(folder / "score.mscz"), musescore())


def exported(path, suffix):
    return musescore().convert(path, path.with_suffix(suffix))[0]


@pytest.mark.parametrize("seed", range(3))
def test_random_music_is_saved_whole(tmp_path, seed):
    document = random_plan(random.Random(seed), bar_count=10)
    path, result = built(tmp_path, document)
    assert (result.dropped, corruption(path)) == ([], None)
    assert sorted(note[3] for note in notes(read_score_xml(exported(path, ".musicxml")))) == sorted(
        note[3] for note in notes(musicxml(document))
    )


def test_spanners_between_voices_and_odd_tuplets_are_kept(tmp_path):
    document = plan(
        {"p.1": ["C5/2 D5)", "(E4/2 F4~"], "p.2": "4:2{C3/4 D3 E3 F3} 5:4{C3/8 3:2{D3 E3 F3} G3 A3}"},
        {"p.1": "F4/1!harmonic!<!>!end", "p.2": ["!clef:tenor C4/1", "@1+1/3 3:2{D3/8}"]},
        parts=PIANO,
    )
    path, result = built(tmp_path, document)
    root = read_score_xml(path)
    assert (result.dropped, corruption(path)) == ([], None)
    assert [len(root.findall(f".//Spanner/{tag}")) for tag in ("Slur", "Tie", "HairPin")] == [1, 1, 2]
    assert root.findtext(".//Articulation/subtype") == "stringsHarmonic"
    assert notes(read_score_xml(open_in_musescore_4(path).musicxml)) == notes(musicxml(document))


def test_beams_and_courtesy_accidentals_are_as_printed(tmp_path):
    document = plan("<C5/8> <D5 r E5> <F#5> F5 <G5 Bb4~", "Bb4/8> <C5> r/4 r/2")
    path, result = built(tmp_path, document)
    root = read_score_xml(exported(path, ".musicxml"))
    heads = [note for note in root.iter("note") if note.find("pitch") is not None]
    assert "".join((note.findtext("beam") or "-")[0] for note in heads) == "-be--bce-"
    assert ([sign.text for sign in root.iter("accidental")], result.dropped) == (["sharp", "flat", "flat"], [])


def test_what_musescore_drops_is_listed(tmp_path):
    bars = "C4/1!head:cluster", "C4/1!22ma!8-end", {"time": "3/8+1/4", "s": "R"}, {"time": "8/1", "s": "C5/maxima"}
    path, result = built(tmp_path, plan(*bars))
    assert result.dropped == [
        "!head in s (bar 1)",
        "!22ma in s (bar 2)",
        "the metre's sign, now plain numbers over one unit (bar 3)",
        "a maxima, now tied longs in s (bar 4)",
    ]
    assert [note.pitch for note in played_notes(exported(path, ".mid"))[0]] == [60, 96, 72]


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        ("@1+1/3 C4/4 @3 D4/2", []),
        (["C5/1", "@1+1/3 C4/4"], []),
        ("3:2{C4/8 D4} E4/4 3:2{F4/8} G4/2", ["a tuplet that is not whole in s (bar 1)"]),
    ],
)
def test_notes_between_the_beats_leave_a_sound_bar(tmp_path, text, dropped):
    document = plan({"s": text})
    path, result = built(tmp_path, document)
    assert (result.dropped, corruption(path)) == (dropped, None)
    assert notes(read_score_xml(exported(path, ".musicxml"))) == notes(musicxml(document))


def test_a_tempo_on_a_lower_staff_is_saved(tmp_path):
    path, result = built(tmp_path, plan({"p.2": "C3/2 C3!tempo'Presto'!rehearsal:B"}, parts=PIANO))
    saved = read_score_xml(exported(path, ".again.mscz"))
    assert (result.dropped, saved.findtext(".//Tempo/text"), saved.findtext(".//RehearsalMark/text")) == (
        [],
        "Presto",
        "B",
    )


def test_words_stay_words(tmp_path):
    words = "<b>a & b</b>"
    document = plan(f"C4/2'{words}'!text'{words}'!bracket'{words}' D4!bracket-end", title=words)
    path, _ = built(tmp_path, document | {"parts": [{"id": "s", "name": words, "instrument": "flute"}]})
    again = read_mscz(exported(path, ".again.mscz"))
    (staff_bar,) = again.bars[0].staves
    said = [again.credits["title"], again.parts[0].name, *staff_bar.voices[0][0].lyrics[0].syllables]
    assert said + [mark.value for _, mark in staff_bar.directions if mark.value] == [words] * 5


def test_the_score_lies_like_its_source(tmp_path):
    crowded = "C#5/16 Eb5 G#5 Bb5" + " C5 E5 G5 B5" * 3
    bars = [crowded, crowded, crowded, {"starts": "line", "multirest": 3}, {}, {}, "R", {"starts": "page", "s": "C5/1"}]
    page = {"width": 216, "height": 279, "staff_space": 1.9}
    document = plan(*bars, parts=[*FLUTE, {"id": "oboe"}], page=page, title="A & B", hide_empty_staves=True)
    path, result = built(tmp_path, document)
    root = read_score_xml(exported(path, ".musicxml"))
    breaks = {m.get("number"): dict(m.find("print").attrib) for m in root.find("part").iterfind("measure[print]")}
    assert breaks == {"1": {}, "4": {"new-system": "yes"}, "8": {"new-page": "yes"}}
    assert "% of their size" in result.layout_note
    assert [rest.text for rest in root.find("part").iter("multiple-rest") if rest.text != "1"] == ["3"]
    scale = float(root.findtext("defaults/scaling/millimeters")) / 40
    assert float(root.findtext("defaults/page-layout/page-width")) * scale == pytest.approx(216, abs=0.5)
    assert root.findtext("credit/credit-words") == "A & B"
    assert b"<hideEmptyStaves>1<" in b"".join(read_archive(path).values())


def test_a_source_of_one_line_stays_one_line_and_brackets_nest(tmp_path):
    parts = [{"id": name} for name in ("violin", "viola", "cello")]
    groups = [{"parts": ["violin", "cello"]}, {"parts": ["violin", "viola"], "symbol": "square"}]
    document = plan(*[{"violin": "C5/8 D5 E5 F5 G5 F5 E5 D5"}] * 7, parts=parts, groups=groups)
    score = compiled(document, SourceLayout(7, True, system_starts=(1,), page_starts=(1,))).score
    assert build_mscz(score, claim(tmp_path / "score.mscz"), musescore()).layout_note == ""
    assert read_score_xml(exported(tmp_path / "score.mscz", ".musicxml")).find(".//print[@new-system]") is None
    assert sorted((b.get("span"), b.get("col")) for b in read_score_xml(tmp_path / "score.mscz").iter("bracket")) == [
        ("2", "1"),
        ("3", "0"),
    ]
    assert float(load_file(tmp_path / "score.mscz").style.findtext("bracketDistance")) > 0.4


def test_a_voices_dynamics_stand_clear_of_its_words(tmp_path):
    require_musescore_3()
    path, _ = built(tmp_path, plan("C5/2'la'!p D5!f_", parts=[{"id": "s", "name": "Soprano"}]))
    assert [dynamic.findtext("placement") for dynamic in read_score_xml(path).iter("Dynamic")] == ["above", None]


@pytest.mark.parametrize("body", ["sys.exit(3)", "pass", "out.write_text('rubbish')"])
def test_a_failing_musescore_leaves_the_earlier_score(tmp_path, body):
    target = tmp_path / "score.mscz"
    target.write_text("earlier")
    broken = MuseScore((str(stand_in(tmp_path / "bin" / "mscore", body)),))
    with pytest.raises(ProgramError, match=f"^{target}: "):
        build_mscz(compiled(plan("C4/1")).score, claim(target, force=True), broken)
    assert target.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == [".scorewright", "bin", "score.mscz"]


@pytest.mark.parametrize(("barline", "subtype"), [("single", None), ("double", "double"), ("dashed", "dashed")])
def test_every_staff_of_a_part_has_the_last_barline(tmp_path, barline, subtype):
    path, _ = built(tmp_path, plan({"barline": barline, "p.1": "C5/1", "p.2": "R !clef:treble"}, parts=PIANO))
    saved = read_score_xml(exported(path, ".again.mscz"))
    barlines = [last_barline(measure) for measure in saved.iterfind("Score/Staff/Measure")]
    assert [line is not None and line.findtext("subtype") for line in barlines] == [subtype] * 2


def test_articulations_lie_on_the_side_that_the_plan_gives(tmp_path):
    path, _ = built(tmp_path, plan("C5/4!accent_ E4!accent^ C5!stacc_ C5!tenuto"))
    # MuseScore saves the symbol that it drew.
    drawn = [
        subtype.text for subtype in read_score_xml(exported(path, ".again.mscz")).iterfind(".//Articulation/subtype")
    ]
    assert drawn == ["articAccentBelow", "articAccentAbove", "articStaccatoBelow", "articTenutoAbove"]


def test_a_build_does_not_differ_from_its_plan_in_a_pickup_or_a_tempo_without_a_pace(tmp_path):
    document = plan({"length": "pickup", "tempo": "Alla marcia", "p.2": "C3/4"}, {"p.1": "C5/1"}, parts=PIANO)
    path, result = built(tmp_path, document)
    again = exported(path, ".again.mscz")
    assert ["".join(text.itertext()) for text in read_score_xml(again).iterfind(".//SystemText/text")] == [
        "Alla marcia"
    ]
    assert (result.dropped, diff_scores(compiled(document).score, read_mscz(again))) == ([], [])


def test_a_chord_built_up_note_by_note_keeps_its_ties(tmp_path):
    path, result = built(tmp_path, plan(["E5/2 [D4 A4 C5]", "[A4~ C5~]/4 E4"]))
    assert (result.dropped, corruption(path), len(read_score_xml(path).findall(".//Spanner/Tie"))) == ([], None, 2)
    assert sorted(note.pitch for note in played_notes(exported(path, ".mid"))[0]) == [62, 64, 69, 72, 76]


def test_open_ends_are_drawn_as_far_as_the_score_goes(tmp_path):
    path, result = built(tmp_path, plan("C4/2!ped (D4", {"barline": "single", "s": "E4/2 F4~"}))
    [first, last] = (bar["piano"] for bar in plan_of(read_mscz(path))["bars"])
    assert (result.dropped, first, last) == ([], "C4/2!ped (D4", "E4/2 F4!lv!ped-end)")


def test_tuplets_keep_their_looks(tmp_path):
    path, result = built(tmp_path, plan({"s": "3:2n{C4/4 D4/8} 3:2h{E4/4 F4/8} 3:2b{G4/8 G4 G4} 3:2{G4/4 G4/8}"}))
    starts = read_score_xml(exported(path, ".musicxml")).iterfind(".//tuplet[@type='start']")
    looks = [(each.get("bracket"), each.get("show-number")) for each in starts]
    assert (looks, result.dropped) == ([("no", None), ("no", "none"), ("yes", None), ("yes", None)], [])


def test_an_editors_accidental_keeps_its_square_brackets(tmp_path):
    path, _ = built(tmp_path, plan({"s": "F(#)4/2 G[#]4"}))
    assert [each.findtext("bracket") for each in read_score_xml(path).iter("Accidental")] == ["1", "2"]


def test_a_pedal_released_by_a_star_has_no_line(tmp_path):
    require_musescore_3()
    path, result = built(tmp_path, plan({"p.2": "C3/2!ped G3!ped-end"}, parts=[PIANO[0] | {"pedal": "signs"}]))
    (pedal,) = read_score_xml(exported(path, ".mscx")).iter("Pedal")
    assert (pedal.findtext("lineVisible"), "PedalUp" in pedal.findtext("endText"), result.dropped) == ("0", True, [])


def test_what_version_3_built_changes_instrument_in_version_4_too(tmp_path):
    path, _ = built(tmp_path, plan("C5/1", "C5/1!instrument:flute", parts=[{"id": "s", "name": "Clarinet in A"}]))
    heard = played_notes(open_in_musescore_4(path).midi)
    assert [(note.pitch, note.program) for track in heard for note in track] == [(69, 72), (72, 74)]


def test_barlines_join_a_parts_staves_except_through_its_words(tmp_path):
    parts = [{"id": "c", "name": "Choir", "clefs": ["treble", "treble", "bass"]}]
    path, _ = built(tmp_path, plan({"c.1": "C5/1", "c.2": "E4/1'Ah'", "c.3": "C3/1"}, parts=parts))
    assert [staff.findtext("barLineSpan") for staff in read_score_xml(path).iterfind("Score/Part/Staff")] == [
        "1",
        None,
        None,
    ]


def test_a_tremolo_between_split_chords_is_drawn_once(tmp_path):
    document = plan({"p.1": "trem3{[C3!staff:2 E4]/2 [G3!staff:2 G4]} trem2{[C3!staff:2 E4]/2 G4}"}, parts=PIANO)
    path, result = built(tmp_path, document)
    tremolos = read_score_xml(path).xpath("//Tremolo | //TremoloTwoChord")
    assert (result.dropped, corruption(path), len(tremolos)) == ([], None, 2)


def test_a_chord_that_was_not_split_in_two_is_refused(tmp_path):
    build_mscz(compiled(plan({"p.1": "[G3 E4]/1"}, parts=PIANO)).score, claim(tmp_path / "score.mscz"), None)
    document = ScoreDocument(load_file(tmp_path / "score.mscz"))
    document.score.bars[0].staves[0].voices[0][0].notes[0].staff = 2
    with pytest.raises(UsageError, match="needs a free voice"):
        document.commit()
