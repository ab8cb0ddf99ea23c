"""Bar numbers, against those that the real MuseScore prints."""

import pymupdf
from lxml import etree
from support.other_programs import editing_mscz
from support.plans import compiled, plan
from support.programs import real_musescore

from scorewright.core.describing.bar_labels import BarLabels, shown_numbers
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.elements.walk import add
from scorewright.editor.mscx.file import load_file
from scorewright.editor.mscx.reading.frame import read_numbering
from scorewright.editor.mscx.reading.score import read_mscx
from scorewright.editor.outputs.building.build import build_mscz

WHOLE = {"s": "C5/1"}
SUITE = [
    {"s": "G4/4", "length": "pickup", "movement": "Minuet"},
    WHOLE,
    {"s": "C5/2.", "length": "3/4", "repeat": "end"},
    {"s": "G4/4", "length": "pickup"},
    WHOLE,
    {"s": "G4/4", "length": "pickup", "movement": "Trio"},
    WHOLE,
    WHOLE,
    {"s": "G4/4", "length": "1/4", "movement": ""},
    *[WHOLE] * 5,
]


def bar_labels(score):
    return [BarLabels(score).label(bar.number) for bar in score.bars]


def printed_numbers(path):
    """With every bar's number shown, in reading order."""
    with editing_mscz(path) as root:
        for name, value in {"showMeasureNumberOne": 1, "measureNumberSystem": 0, "measureNumberInterval": 1}.items():
            add(root.find("Score/Style"), name, value)
    with pymupdf.open(real_musescore().convert(path, path.with_suffix(".pdf"))[0]) as document:
        words = [word for word in document[0].get_text("words") if word[4].isdecimal()]
    return [int(word[4]) for word in sorted(words, key=lambda word: (round(word[3] / 20), word[0]))]


def counted(score):
    return [number for number in shown_numbers(score) if number is not None]


def read(path):
    reading = read_mscx(load_file(path))
    for bar, measure in zip(reading.score.bars, reading.measures[0], strict=True):
        bar.numbering = read_numbering(measure)
    return reading.score


def test_numbers_are_those_that_musescore_prints_before_and_after_a_person_changes_them(tmp_path):
    score, path = compiled(plan(*SUITE)).score, tmp_path / "suite.mscz"
    build_mscz(score, claim(path), real_musescore())
    assert printed_numbers(path) == counted(score) == [1, 2, 3, 1, 2, 1, 2, 3, 4, 5, 6]
    assert bar_labels(read(path)) == bar_labels(score)

    with editing_mscz(path) as root:
        measures = root.findall("Score/Staff/Measure")
        measures[0].remove(measures[0].find("irregular"))
        add(measures[1], "noOffset", 55, at=0)
        add(measures[4].find("LayoutBreak[subtype='section']"), "startWithMeasureOne", 0)
        add(measures[9], "irregular", 1, at=0)
        add(measures[10], "noOffset", -1, at=0)
        frame = "<VBox><height>5</height><LayoutBreak><subtype>section</subtype></LayoutBreak></VBox>"
        measures[12].addprevious(etree.fromstring(frame))
    assert printed_numbers(path) == counted(read(path)) == [1, 57, 58, 59, 60, 61, 1, 1, 2, 1, 2]


def test_bars_outside_the_count_are_named_after_the_bar_before():
    assert " ".join(bar_labels(compiled(plan(*SUITE)).score)) == "0 1 2 2b 3 0 1 2 1 2 3 4 5 6"


def test_a_name_gives_the_movement_only_where_numbers_start_again():
    suite, minuet = BarLabels(compiled(plan(*SUITE)).score), BarLabels(compiled(plan(*SUITE[:5])).score)
    assert [minuet.name(1), minuet.name(2), minuet.name(2, 5)] == ["the pickup bar", "bar 1", "bars 1-3"]
    assert minuet.names([5, 2, 3]) == "bars 1-2, 3"
    assert minuet.name(7) == "bar 5"
    assert [suite.name(7), suite.name(10)] == ["bar 1 of Trio", "bar 2 of movement 3"]
    assert suite.name(5, 7) == "bar 3 of Minuet to bar 1 of Trio"
    assert suite.names([5, 7, 8]) == "bar 3 of Minuet; bars 1-2 of Trio"
