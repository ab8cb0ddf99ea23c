import pytest

from scorewright.core.errors import UsageError
from scorewright.pipeline.operations.instruments import instruments


def test_one_instrument():
    horn = instruments("Cor. in E")
    assert (horn.name, horn.semitones, horn.clefs, horn.program) == ("horn in E", -8, ["treble"], 61)
    assert "sounds: -8 semitones from written" in horn.text()


def test_a_kit_says_where_each_drum_is_written():
    assert "snare C5, side-stick C5 x" in instruments("Schlagzeug").text()


def test_the_list():
    assert "piano" in instruments().families["keyboard"]
    assert "Wagner tuba (in F / Bb / Eb)" in instruments("").text()


def test_an_unknown_name_is_an_error():
    with pytest.raises(UsageError, match='did you mean "trombone"'):
        instruments("trombne")
