import pytest

from scorewright.core.notation.figures import parse_figures
from scorewright.core.notation.signs import parse_clef, parse_key, parse_metre
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.notation.time import WHOLE


@pytest.mark.parametrize(
    ("text", "fifths"), [("-3", -3), ("3b", -3), ("2 sharps", 2), ("Eb major", -3), ("f# minor", 3), ("D Dorian", 0)]
)
def test_keys(text, fifths):
    key = parse_key(text)
    assert key.fifths == fifths
    assert parse_key(str(key)) == key


@pytest.mark.parametrize(
    ("text", "eighths"),
    [("C", 8), ("cut", 8), ("3+2/8", 5), ("3/8+2/4", 7), ("(6/8)", 6), ("cut 4/2", 16), ("free", 0)],
)
def test_metres(text, eighths):
    metre = parse_metre(text)
    assert (metre.length, str(metre)) == (eighths * WHOLE // 8, text)


@pytest.mark.parametrize(
    ("parse", "text"), [(parse_metre, "3/5"), (parse_metre, "0/4"), (parse_key, "Eb"), (parse_clef, "G9")]
)
def test_what_is_no_sign_is_refused(parse, text):
    with pytest.raises(ValueError, match="is no"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "words", "printed", "pace"),
    [
        ("Allegro 4.=80", "Allegro", "80", 120),
        ("(♩ = ca. 60-66)", "", "ca. 60-66", 60),
        ("Tempo I [2=50]", "Tempo I", "", 100),
        ("Sehr langsam", "Sehr langsam", "", 62),
        ("più lento", "più lento", "", None),
    ],
)
def test_tempos(text, words, printed, pace):
    tempo = parse_tempo(text)
    assert (tempo.words, tempo.per_minute, tempo.quarters_per_minute) == (words, printed, pace)


@pytest.mark.parametrize("text", ["6 #4 2", "(6)", "[#]4", "6[b]", "(7 5)", "(4+)_ 2"])
def test_figures_are_printed_as_they_were_written(text):
    assert " ".join(map(str, parse_figures(text))) == text


@pytest.mark.parametrize("text", ["(6", "6)", "(6]", "((6))", "(q)"])
def test_figures_with_a_stray_bracket_are_refused(text):
    with pytest.raises(ValueError, match="is no figured bass"):
        parse_figures(text)
