"""A write changes what it names, and every other element stays as it is."""

import random
import re
from copy import deepcopy

import pytest
from lxml import etree
from support.decorated_scores import chord, mscx, random_decorated_score, spanner_ends
from support.random_music import random_voices

from scorewright.core.comparing.diff import diff_scores
from scorewright.editor.edits.passages.applying import apply_passage
from scorewright.editor.edits.passages.reading import read_passage
from scorewright.editor.mscx.elements.spanners import find_spans, places_of
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.score import bar_count, read_mscx

DRUMS = {
    "instrument": "<useDrumset>1</useDrumset>"
    + "".join(
        f"<Drum pitch='{key}'><head>normal</head><line>{line}</line><name>{name}</name></Drum>"
        for key, line, name in ((35, 3, "Bass Drum"), (38, 3, "Snare"), (47, 1, "Tom"))
    ),
    "staff": "<StaffType group='percussion'/>",
}
REST = "<Rest><durationType>measure</durationType><duration>2/4</duration></Rest>"
PITCH = re.compile(r"(?<![\w'!])[A-G]\d")


def read(root):
    bars = range(1, bar_count(ScoreFile(root)) + 1)
    score = read_mscx(ScoreFile(root), bars).score
    return read_passage(score, bars, list(range(score.staff_count)))


def write(root, text, at=1):
    return apply_passage(
        ScoreFile(root), {"bars": [{read_mscx(ScoreFile(root)).score.staff_ids[0]: text}]}, at, "score"
    )


def xml(element):
    return etree.tostring(element).decode()


def voices_of(passage):
    """Each voice's list and index, to be changed."""
    for bar in passage["bars"]:
        for staff in passage["in_force"]["clefs"]:
            bar[staff] = [bar[staff]] if isinstance(bar[staff], str) else bar[staff]
            yield from ((bar[staff], n) for n in range(len(bar[staff])))


@pytest.mark.parametrize("seed", range(6))
def test_the_same_music_in_other_words_changes_nothing(seed):
    root = random_decorated_score(random.Random(seed))
    before, passage = xml(root), read(root)
    for texts, n in voices_of(passage):
        texts[n] = f" {texts[n]}"
    applied = apply_passage(ScoreFile(root), passage, None, "score")
    assert (applied.changed, applied.warnings, applied.dropped, xml(root)) == ([], [], [], before)


@pytest.mark.parametrize("seed", range(25))
def test_changing_one_note_changes_nothing_else(seed):
    dice = random.Random(seed)
    root = random_decorated_score(dice)
    before, passage = deepcopy(root), read(root)
    # From a note with no accidental to an octave of its own, so that no other note is read otherwise.
    texts, n, found = dice.choice([(t, n, found) for t, n in voices_of(passage) for found in PITCH.finditer(t[n])])
    texts[n] = f"{texts[n][: found.start()]}{dice.choice('ABCDEFG')}{dice.choice('17')}{texts[n][found.end() :]}"

    applied = apply_passage(ScoreFile(root), passage, None, "score")

    old, new = ({note.findtext("eid"): note for note in each.iter("Note")} for each in (before, root))
    (changed,) = [eid for eid in old if old[eid].findtext("pitch") != new[eid].findtext("pitch")]
    for note in (old[changed], new[changed]):
        etree.strip_elements(note, "pitch", "tpc")
        # A chord's notes are saved from the lowest up.
        heads = note.getparent().findall("Note")
        index = note.getparent().index(heads[0])
        note.getparent()[index : index + len(heads)] = sorted(heads, key=lambda head: head.findtext("eid"))
    assert xml(root) == xml(before)
    assert (len(applied.changed), applied.dropped) == (1, [])


@pytest.mark.parametrize("seed", range(10))
def test_whatever_a_write_drops_is_listed(seed):
    dice = random.Random(seed)
    root = random_decorated_score(dice, bar_count=1)
    unread, beats = read_mscx(ScoreFile(root)).unread, int(root.findtext(".//sigN"))
    applied = write(root, " ".join(dice.choice(["r/4", "C5/4", "[C5 E5]/8 D5", "r/8 D5"]) for _ in range(beats)))
    gone = {each.what for each in unread if root not in each.element.iterancestors()}
    assert gone == {line.rpartition(" (")[0] for line in applied.dropped}
    assert len(read_mscx(ScoreFile(root)).unread) == sum(root in each.element.iterancestors() for each in unread)
    places = places_of(root.find("Score"))
    assert 2 * len(find_spans(places)) == len(places)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_of_the_old_music_shows_in_the_new(seed):
    dice = random.Random(seed)
    root = random_decorated_score(dice, bar_count=1)
    emptied, voices = deepcopy(root), random_voices(dice, int(root.findtext(".//sigN")), "45")
    write(emptied, "R")
    for each in (root, emptied):
        write(each, voices)
    assert read(root) == read(emptied)


def test_a_drum_that_shares_its_line_stays_and_is_listed():
    root = mscx(chord(38) + chord(35), **DRUMS)
    assert [each.what for each in read_mscx(ScoreFile(root)).unread] == ["the drum Snare, shown as Bass Drum"]
    write(root, "C5/4!accent E5")
    assert [pitch.text for pitch in root.iter("pitch")] == ["38", "47"]
    write(root, "C5/4!accent E5!head:x")
    assert root.xpath("//Note[fixed]/*[self::pitch or self::head]/text()") == ["47", "cross"]
    assert "E5!head:x" in str(read(root))


@pytest.mark.parametrize("barline", ["", "<BarLine/>", "<BarLine><subtype>double</subtype><span>1</span></BarLine>"])
def test_the_last_barline_stays(barline):
    root = mscx(chord(72) + chord(74) + barline)
    passage = read(root)
    passage["bars"][0]["flute"] = "C5/8 C5 D5/4"
    apply_passage(ScoreFile(root), passage, None, "score")
    assert "".join(map(xml, root.iter("BarLine"))) == barline


def test_a_hammer_on_follows_its_chords_and_goes_with_one():
    start, end = spanner_ends("HammerOnPullOff", "1/4")
    root = mscx(chord(72, on_chord=start) + chord(74, on_chord=end, on_note="<ghost>1</ghost>"))
    assert write(root, "C5/8 D5 r/4").dropped == []
    assert root.xpath("//Chord/Spanner//fractions/text()") == ["1/8", "-1/8"]
    assert write(root, "C5/2").dropped == [
        "a HammerOnPullOff (bar 1, flute)",
        "the setting ghost of a Note (bar 1, flute)",
    ]
    assert root.find(".//Spanner") is None


def test_a_changed_chord_keeps_what_the_passage_does_not_take_from_it():
    accent = "<Articulation><subtype>articAccentStaccatoAbove</subtype></Articulation>"
    group = "<NoteParenGroup><Notes><NoteIdx>0</NoteIdx></Notes></NoteParenGroup>"
    on_note = "<parentheses>both</parentheses><ChordLine><subtype>2</subtype><wavy>1</wavy></ChordLine>"
    root = mscx(chord(72, 76, value="half", on_chord=accent + group, on_note=on_note))
    assert read(root)["bars"][0]["flute"] == "[C5!paren!doit E5]/2!accent!stacc"

    assert write(root, "[A4 C5!paren!doit E5]/4.!stacc r/8").dropped == []
    assert root.xpath("//Note[parentheses and ChordLine/wavy]/pitch/text() | //NoteIdx/text()") == ["1", "72"]
    assert root.xpath("//Articulation/subtype/text()") == ["articStaccatoAbove"]
    assert [child.tag for child in root.find(".//Chord")][:2] == ["dots", "durationType"]

    assert write(root, "[A4 C5 E5]/4. r/8").dropped == ["the setting wavy of a ChordLine (bar 1, flute)"]
    assert root.xpath("//parentheses | //NoteParenGroup | //ChordLine | //Articulation") == []


def test_a_reworded_mark_and_a_reworded_syllable_keep_their_places():
    place = '<offset x="1" y="2"/>'
    root = mscx(
        f"<Dynamic><subtype>p</subtype>{place}</Dynamic>"
        + chord(72, value="half", on_chord=f"<Lyrics>{place}<text>la</text></Lyrics>")
    )
    write(root, "C5/2'lo'!f")
    assert root.xpath("//*[offset]/subtype/text() | //*[offset]/text/text()") == ["f", "lo"]


def test_a_fixed_stem_goes_only_when_it_would_turn_the_wrong_way():
    root = mscx(chord(60, value="half", on_chord="<StemDirection>up</StemDirection>"))
    assert (write(root, "E4/2").dropped, root.findtext(".//StemDirection")) == ([], "up")
    assert write(root, "C6/2").dropped == ["a fixed stem direction that no longer suits its notes (bar 1, flute)"]
    assert read(root)["bars"][0]["flute"] == "C6/2"


def test_a_note_of_a_tablature_stays_on_its_string():
    strings = "".join(f"<string>{pitch}</string>" for pitch in (38, 45, 50))
    root = mscx(
        chord(50, value="half", on_note="<fret>5</fret><string>1</string>"),
        instrument=f"<longName>Guitar</longName><StringData>{strings}</StringData>",
        staff="<StaffType group='tablature'/>",
    )
    write(root, "E3/2!string:2!fret:5")
    assert [root.findtext(f".//Note/{tag}") for tag in ("pitch", "string", "fret")] == ["52", "1", "7"]


def test_a_multi_bar_rest_goes_only_when_its_bars_change():
    root = mscx(chord(72, value="half"), REST, REST)
    stand_in = "<Measure len='4/4'><multiMeasureRest>2</multiMeasureRest><stretch>2</stretch><voice/></Measure>"
    root.findall(".//Measure")[1].addnext(etree.fromstring(stand_in))
    write(root, "D5/2")
    assert [measure.findtext("stretch") for measure in root.iter("Measure")] == [None, None, "2", None]
    write(root, "D5/2", at=3)
    assert root.find(".//multiMeasureRest") is None


def test_a_bar_that_the_language_refuses_does_not_stop_a_write_beside_it():
    root = mscx(chord(72) + chord(74) + chord(76), chord(72, value="half"))
    overfull, passage = xml(root.find(".//Measure")), read(root)
    passage["bars"][1]["flute"] = "D5/2"
    assert apply_passage(ScoreFile(root), passage, None, "score").changed == [2]
    assert xml(root.find(".//Measure")) == overfull


@pytest.mark.parametrize("seed", range(8))
def test_diff_sees_the_loss_of_anything_that_is_not_read(seed):
    dice = random.Random(seed)
    root = random_decorated_score(dice)
    before = read_mscx(ScoreFile(deepcopy(root))).score
    lost = dice.choice(read_mscx(ScoreFile(root)).unread)
    lost.element.getparent().remove(lost.element)
    found = diff_scores(before, read_mscx(ScoreFile(root)).score)
    assert {(each.what, each.bar, each.staves) for each in found} == {
        ("other notation", lost.bar, (before.staff_ids[lost.staff],))
    }
