"""The scorers, on scores small enough to count by eye."""

import random

import pytest
from lxml import etree

from benchmarks.scoring.details import Detail, details_f1, read_details
from benchmarks.scoring.expectations import Expectations
from benchmarks.scoring.notes import NoteComparison


def note(name, length=1, inside="", attributes=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note {attributes}>{pitch}<duration>{length}</duration>{inside}</note>"


def notes(names):
    return "".join(map(note, names.split()))


def score(*bars):
    measures = "".join(f"<measure>{bar}</measure>" for bar in bars)
    return etree.fromstring(f'<score-partwise><score-part/><part id="P">{measures}</part></score-partwise>')


def harmony(kind, more=""):
    return f"<harmony><root><root-step>C</root-step></root><kind>{kind}</kind>{more}</harmony>"


def test_a_wrong_pitch_and_a_wrong_length_are_counted_and_named():
    compared = NoteComparison(
        score(notes("C4 D4"), notes("E4 F4"), notes("G4 A4")),
        score(notes("C4 E4"), notes("E4 F4"), note("G4") + note("A4", 2)),
    )
    assert (compared.notes, compared.pitch, compared.bars) == pytest.approx((4 / 6, 5 / 6, 1 / 3))
    assert compared.wrong_bars == {1, 3}
    assert list(map(str, compared.differences())) == [
        "bar 1: staff 1: notes missed [D4@1+1] added [E4@1+1]",
        "bar 3: staff 1: notes missed [A4@1+1] added [A4@1+2]",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_lost_bar_costs_that_bar_alone(seed):
    dice = random.Random(seed)
    bars = [notes(" ".join(dice.choice("CDEFGAB") + dice.choice("345") for _ in range(4))) for _ in range(8)]
    lost = dice.randrange(7)
    compared = NoteComparison(score(*bars), score(*bars[:lost], *bars[lost + 1 :]))
    assert compared.wrong_bars == {lost + 1}
    assert compared.notes == pytest.approx(2 * 28 / 60)
    assert compared.in_truth({7}) == {8}


def test_an_invented_bar_is_listed():
    compared = NoteComparison(score(notes("C4")), score(notes("C4"), notes("G5")))
    assert list(map(str, compared.differences())) == ["bar 2: staff 1, as the result counts: notes added [G5@0+1]"]


def test_hidden_notes_and_the_choice_between_one_parts_staves_do_not_count():
    def piano(middle_staff, more=""):
        placed = (note(name, 1, f"<staff>{n}</staff>") for name, n in (("C5", 1), ("C4", middle_staff), ("C3", 2)))
        return score(f"<attributes><staves>2</staves></attributes>{''.join(placed)}{more}")

    assert NoteComparison(piano(1), piano(2, note("G4", attributes='print-object="no"'))).notes == 1


def test_marks_count_by_bar_and_a_restated_clef_is_none():
    clef = "<attributes><clef><sign>G</sign><line>2</line></clef></attributes>"
    accented = note("C4", 1, "<notations><articulations><accent/></articulations></notations>")
    compared = NoteComparison(score(clef + accented, notes("D4")), score(clef + notes("C4"), clef + notes("D4")))
    assert compared.marks == pytest.approx(2 / 3)
    assert list(map(str, compared.differences())) == ["bar 1: staff 1: marks missed [accent]"]


def test_two_spellings_of_a_chord_are_equal_and_another_chord_is_not():
    flat_five = "<degree><degree-value>5</degree-value><degree-alter>-1</degree-alter><degree-type>alter</degree-type>"
    wanted = read_details(score(harmony("half-diminished")))
    assert details_f1(wanted, read_details(score(harmony("minor-seventh", f"{flat_five}</degree>")))) == 1
    assert details_f1(wanted, read_details(score(harmony("minor-seventh")))) == 0.5


def test_details_have_their_places_and_values():
    metre = "<attributes><time><beats>2</beats><beat-type>4</beat-type></time></attributes>"
    beat = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>60</per-minute>"
    figures = "<figured-bass><figure><figure-number>6</figure-number></figure><duration>1</duration></figured-bass>"
    sung = note("C4", 1, '<lyric number="2"><syllabic>begin</syllabic><text>Hal</text></lyric>')
    piece = score(
        f"{metre}<direction><metronome>{beat}</metronome></direction>{figures}{sung}{harmony('major')}",
        f"{metre}<direction><words>Doubt: smudged</words></direction><direction><words>dolce</words></direction>"
        '<barline><ending type="start" number="1, 2"/><repeat direction="backward" times="3"/></barline>',
    )
    assert list(read_details(piece)) == [
        Detail("bars", 0, "2"),
        Detail("metre", 1, "2/4"),
        Detail("tempo", 1, "90"),
        Detail("figures", 1, "6"),
        Detail("syllable", 1, "@0 verse 2 hal-"),
        Detail("chord", 1, "@1 C[4, 7]"),
        Detail("words", 2, "dolce"),
        Detail("repeat", 2, "backward x3"),
        Detail("ending", 2, "1 2"),
    ]
    assert "words" not in {detail.kind for detail in read_details(piece, ignored={"words"})}


def test_each_unmet_expectation_is_named():
    piece = score(harmony("major"))
    assert list(Expectations(bars=1, sounds="piano", has=["chord .*"], lacks=["words"]).unmet(piece)) == []
    assert list(Expectations(bars=2, sounds="voice", has=["tempo 90"], lacks=["chord"], title="Air").unmet(piece)) == [
        "no tempo 90",
        "a stray chord",
        "bars 1, not 2",
        "sounds: piano, not voice",
        "the title is not there once",
    ]
    book = Expectations(pieces=["Air", "Jig"])
    assert list(book.unmet_by_pieces(["1. AIR", "2. Jig"])) == []
    assert len(list(book.unmet_by_pieces(["Air"]))) == 1
