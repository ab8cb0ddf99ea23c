"""The words for speeds, endings and repeats."""

import json

import pytest
from lxml import etree
from support.plans import musicxml, plan

from scorewright.core.notation.jumps import repeat_count, volta_numbers
from scorewright.core.notation.signs import parse_metre
from scorewright.core.notation.tempo import parse_tempo
from scorewright.pipeline.api import import_score


@pytest.mark.parametrize(
    ("words", "time", "quarters"),
    [
        ("Allegro", "3/4", 132),
        ("Allegro", "cut", 222),
        ("Allegro", "6/8", 179),
        ("Adagio", "6/8", 67),
        ("Andante", "3/8", 52),
    ],
)
def test_a_tempo_word_plays_by_its_metre(words, time, quarters):
    assert parse_tempo(words, parse_metre(time)).quarters_per_minute == quarters
    document = plan("R")
    document["bars"][0] |= {"time": time, "tempo": words}
    assert musicxml(document).xpath("//sound/@tempo") == [str(quarters)]


def test_a_metronome_mark_does_not():
    assert parse_tempo("Allegro 4=100", parse_metre("cut")).quarters_per_minute == 100


@pytest.mark.parametrize(
    ("text", "parts"),
    [("Slow (4=56) rubato", ("Slow ", "56", " rubato")), ("Allegro (M.M. 4=108)", ("Allegro (M.M. ", "108", ")"))],
)
def test_words_may_follow_a_metronome_mark(text, parts):
    tempo = parse_tempo(text)
    assert (tempo.before, tempo.per_minute, tempo.after) == parts


@pytest.mark.parametrize(
    ("label", "passes"),
    [("1, 2.", [1, 2]), ("1.-3.", [1, 2, 3]), ("1.3.", [1, 3]), ("1 . – 3 .", [1, 2, 3]), ("1st & 2nd", [1, 2])],
)
def test_endings(label, passes):
    assert volta_numbers(label) == passes


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Rpt x4", 4),
        ("3 X's", 3),
        ("play three times", 3),
        ("3mal", 3),
        ("2 more times", 3),
        ("2nd x", None),
        ("1x", None),
    ],
)
def test_repeat_counts(text, count):
    assert repeat_count(text) == count


def test_a_two_bar_repeat_in_musicxml_becomes_copies(tmp_path):
    root = musicxml(plan("C5/1", "D5/1", "R", "R", "E5/1"))
    for bar, sign in ((2, '<measure-repeat type="start">2</measure-repeat>'), (4, '<measure-repeat type="stop"/>')):
        root.findall("part/measure")[bar].insert(
            0, etree.fromstring(f"<attributes><measure-style>{sign}</measure-style></attributes>")
        )
    (tmp_path / "in.musicxml").write_bytes(etree.tostring(root))
    import_score(tmp_path / "in.musicxml", output_path=tmp_path / "plan.json")
    bars = json.loads((tmp_path / "plan.json").read_text())["bars"]
    assert [[*bar.values()][-1] for bar in bars[2:]] == ["=1 notes", "=2 notes", "E5/1"]
