"""Edits of the whole score leave alone what they do not name."""

import random

import pytest
from lxml import etree
from support.decorated_scores import chord, mscx, random_decorated_score

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.notation.signs import parse_clef
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.structure.bars import append_bars, delete_bars
from scorewright.editor.mscx.structure.signs import set_clef
from scorewright.editor.mscx.structure.transposing import transpose

UP_A_TONE = Transposition(1, 2)


@pytest.mark.parametrize("seed", range(5))
def test_edits_that_cancel_out_leave_every_element(seed):
    root = random_decorated_score(random.Random(seed))
    before = etree.tostring(root)
    transpose(ScoreFile(root), interval=Transposition(7, 12), bars=(2, 3))
    append_bars(ScoreFile(root), 2)
    transpose(ScoreFile(root), interval=Transposition(-7, -12), bars=(2, 3))
    delete_bars(ScoreFile(root), range(4, 6))
    assert etree.tostring(root) == before


def test_transposing_keeps_the_bracket_of_an_accidental():
    sign = "<Accidental><bracket>1</bracket><subtype>accidentalNatural</subtype></Accidental>"
    root = mscx(chord(64, value="half", on_note=sign))
    transpose(ScoreFile(root), interval=UP_A_TONE, keys=False)
    assert root.xpath("//Accidental/*/text()") == ["1", "accidentalSharp"]


def test_transposing_keeps_notes_on_their_strings_and_lists_those_that_leave():
    root = mscx(
        chord(50, value="half", on_note="<fret>5</fret><string>1</string>"),
        chord(45, value="half", on_note="<fret>0</fret><string>1</string>"),
        instrument="<StringData><frets>19</frets><string>38</string><string>45</string><string>50</string></StringData>",
        staff="<StaffType group='tablature'/>",
    )
    remarks = transpose(ScoreFile(root), interval=Transposition(-1, -2))
    assert [note.xpath("fret/text() | string/text()") for note in root.iter("Note")] == [["3", "1"], []]
    assert remarks[-1] == "notes that no longer lie on their strings are fretted again by MuseScore: bar 2"


@pytest.mark.parametrize(
    "edit",
    [
        lambda root: transpose(ScoreFile(root), interval=UP_A_TONE),
        lambda root: set_clef(ScoreFile(root), parse_clef("alto"), 1),
    ],
)
def test_a_stem_that_a_person_turned_stays_and_a_freed_one_is_listed(edit):
    root = mscx(*(chord(60, value="half", on_chord=f"<StemDirection>{way}</StemDirection>") for way in ("up", "down")))
    assert edit(root)[-1].endswith("are left to MuseScore again: bar 1")
    assert root.xpath("//StemDirection/text()") == ["down"]
