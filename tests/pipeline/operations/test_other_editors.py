"""Plans and passages read the same however an editor has saved or spaced them."""

import json
import shutil
import unicodedata

import pytest
from lxml import etree
from support.plans import musicxml, plan, saved
from support.programs import real_musescore

from scorewright.pipeline import api
from scorewright.pipeline.cli import main

BAR = {"bar": 1, "s": "(C4/2'Frü-' D4/2'he')!text'più f'"}
SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \t\n\n") + "\n\n").encode(),
    "separate accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "curly quotes": lambda text: text.replace("'", "’").encode(),
}
# Each ␣ is a space that means nothing more than "here a word ends".
SPACED = plan(
    {"length": "pickup␣1/4", "tempo": "Andante␣4␣=␣84", "key": "Eb␣major", "time": "3␣/␣4", "s": "B4/4'a'␣!p"},
    {"repeat": "start␣", "sign": "␣segno", "s": ["␣E5/4.(␣D5/8)␣C5/4!tempo'4␣=␣60'␣", "@2␣[E4␣G4]/2"]},
    {"volta": "1,␣2", "repeat": "␣end", "barline": "double␣", "s": "3:2{␣G4/8<␣F4␣E4>␣}␣!clef:bass␣D3/2"},
    {"volta": "3", "starts": "line␣", "key": "2␣sharps", "jump": "D.S.␣al␣Fine", "s": "␣=2␣notes␣"},
    {"key": {"*": "1␣flat"}, "s": "D3/2.!figures'6␣4'"},
)


def text_of(document):
    return json.dumps(document, indent="\t", ensure_ascii=False)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_plan_builds_the_same(tmp_path, save):
    document = plan(BAR, title="Früh")
    (tmp_path / "other.json").write_bytes(save(text_of(document)))
    api.build(saved(tmp_path, document), output_path=tmp_path / "plain.musicxml")
    api.build(tmp_path / "other.json", output_path=tmp_path / "other.musicxml")
    built = (tmp_path / "other.musicxml").read_text("utf-8")
    assert built == (tmp_path / "plain.musicxml").read_text("utf-8")
    assert ">Frü<" in built


@pytest.fixture(scope="module")
def empty_score(tmp_path_factory):
    real_musescore()
    folder = tmp_path_factory.mktemp("empty")
    api.build(saved(folder, plan("R")), output_path=folder / "score.mscz")
    return folder / "score.mscz"


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_passage_writes_the_same(tmp_path, empty_score, save):
    score, passage = shutil.copy(empty_score, tmp_path / "score.mscz"), tmp_path / "passage.json"
    passage.write_bytes(save(text_of({"bars": [{"bar": 1, "piano": BAR["s"]}]})))
    assert main(["write", str(score), str(passage)]) == 0
    assert api.read_passage(score).passage["bars"][0]["piano"] == "(C4/2'Frü-' D4'he'!text'più f')"


@pytest.mark.parametrize("space", ["   ", "\t", "\r\n ", "\u00a0", "\u3000"], ids=ascii)
def test_any_space_parts_words_as_one_plain_space_does(space):
    plain, odd = (
        etree.tostring(musicxml(json.loads(text_of(SPACED).replace("␣", json.dumps(each)[1:-1])))).decode()
        for each in (" ", space)
    )
    assert odd.splitlines() == plain.splitlines()
    assert "<per-minute>84<" in odd
