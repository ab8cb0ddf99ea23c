"""Lyrics above the staff, a part's name and text under the music, through each format and back."""

import pymupdf
from support.plans import compiled, musicxml, plan, problems
from support.programs import real_musescore

from scorewright.core.musicxml.read import read_musicxml
from scorewright.core.plan.from_score import plan_of
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.outputs.building.build import build_mscz

SONG = plan(
    {"s": "C5/2^'Lan-' D5^'tern'", "text_below": ["* Or <lamp> & wick"]},
    {"s": "E5/1'low'^'|high'", "starts": "page", "text_below": ["2. The road is long,\nthe night is cold", "3. Home"]},
    {"s": "F5/1'end'", "movement": "Envoi"},
    parts=[{"id": "s", "name": "", "instrument": "voice"}],
    title="Lantern",
    part_name="Soprano",
)


def words_of(document):
    staff = document["parts"][0]["id"]
    return document["part_name"], [(bar[staff], bar.get("text_below")) for bar in document["bars"][:2]]


def test_they_are_built_in_their_places_and_read_back(tmp_path):
    path = tmp_path / "song.mscz"
    assert build_mscz(compiled(SONG).score, claim(path), real_musescore()).dropped == []

    again = plan_of(read_mscz(path))
    assert words_of(again) == words_of(SONG)
    assert (again["bars"][1]["starts"], again["bars"][2]["movement"]) == ("page", "Envoi")
    first, second = pymupdf.open(real_musescore().convert(path, path.with_suffix(".pdf"))[0])
    staff = next(drawing["rect"] for drawing in first.get_drawings() if 100 < drawing["rect"].width < 550)
    tops = [first.search_for(text)[0].y0 for text in ("Soprano", "tern", "<lamp>")]
    assert tops[0] < first.search_for("tern")[-1].y0 < staff.y0 < tops[2]
    assert second.search_for("night is cold")[0].x1 < second.search_for("3. Home")[0].x0


def test_they_pass_through_musicxml():
    root = musicxml(SONG)
    assert [lyric.get("placement") for lyric in root.iter("lyric")] == ["above", "above", None, "above", None]
    again = plan_of(read_musicxml(root, "song")[0])
    assert again["part_name"] == "Soprano"
    assert [bar.get("text_below") for bar in again["bars"]] == [
        SONG["bars"][0]["text_below"],
        None,
        SONG["bars"][1]["text_below"],
    ]
    assert again["bars"][1][again["parts"][0]["id"]] == "E5/1'low'^'|high'"


def test_a_verse_stands_on_one_side_of_a_note():
    assert "has a syllable already" in problems(plan("C5/1'low'^'high'"))[0]
