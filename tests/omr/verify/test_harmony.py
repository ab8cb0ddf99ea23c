"""Slips in chord symbols and diagrams, against pages that MuseScore printed from the right plan."""

import pytest
from support.plans import plan
from support.proofreading import changed, findings, prepared

SONG = plan(
    "C5/4!chord:Hm7 D5 E5!chord:B F5",
    ["C5/1!chord:EsΔ7", "@3 !chord:D/Fis"],
    "C5/2!chord:G!diagram:320003 r/4!chord:N.C. C5",
    "C5/1",
)


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("chords"), SONG)


def test_the_right_chords_in_any_spelling_have_no_finding(workdir, tmp_path):
    respelt = changed(SONG, {1: {"s": "C5/4!chord:B-7 D5 E5!chord:Bb F5"}}) | {"chord_names": "english"}
    assert findings(workdir, tmp_path, SONG) == findings(workdir, tmp_path, respelt) == []


@pytest.mark.parametrize(
    ("bar", "text", "words"),
    [
        (1, "C5/4!chord:Hm D5 E5!chord:B F5", "the page has the chord symbol Hm7, and the plan Hm"),
        (1, "C5/4!chord:Hm7 D5 E5!chord:H F5", "the page has the chord symbol B, and the plan H"),
        (1, "C5/4!chord:Hm7 D5!chord:B E5 F5", "B on beat 3, and the plan on beat 2"),
        (2, "C5/1!chord:EsΔ7", "the page has the chord symbol D/Fis, which the plan lacks"),
        (3, "C5/2!chord:G!diagram:320001 r/4!chord:N.C. C5", "the chord diagram 320003, and the plan 320001"),
        (4, "C5/1!chord:C", "the plan has the chord symbol C, which the page lacks"),
    ],
)
def test_a_slip_is_a_finding(workdir, tmp_path, bar, text, words):
    ((found_bar, _, kind, message),) = findings(workdir, tmp_path, changed(SONG, {bar: {"s": text}}))
    assert (found_bar, kind) == (bar, "marks")
    assert words in message
