import json
import shutil
from shlex import split

import pytest
from support.other_programs import editing_mscz
from support.saved_scores import made_by_musescore

from scorewright.core.errors import InputError, UsageError
from scorewright.core.storage.archive import read_score_xml
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.edits.structure import EDITS, model_of
from scorewright.pipeline.cli import main
from scorewright.pipeline.operations.edit import edit, score_edit
from scorewright.pipeline.operations.history import history
from scorewright.pipeline.registry import OPERATIONS
from scorewright.pipeline.serving.tools import Tool


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return made_by_musescore(tmp_path_factory.mktemp("edit"))


@pytest.fixture
def score(source, tmp_path):
    return shutil.copy(source, tmp_path / "Trio für drei.mscz")


def test_every_problem_is_listed_before_the_file_is_opened(tmp_path):
    edits = [{"op": "keys"}, {"op": "key", "key": "H"}, {"op": "insert_bars", "befor": 2}, {"op": "transpose"}]
    with pytest.raises(UsageError) as refusal:
        score_edit(tmp_path / "missing.mscz", [*edits, {"op": "titles", "title": "a\x00"}])
    expected = ["use one of insert_bars", "is no key", "before: is missing", "did you mean before", "one of", "control"]
    assert all(part in line for part, line in zip(expected, refusal.value.details, strict=True))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("delete_bars bars=1-9", "one bar at least"),
        ("insert_bars before=11", "no bar 11"),
        ("append_bars count=99999", "at most 10,000"),
        ("time=3/4", "cut a tuplet in bar 4, staff 1"),
        ("time=3/8+2/4", "no time signature"),
        ("clef=tab staff=1", "pitched staff"),
        ("tempo=90 bar=1 beat=2", "no beat 2"),
        ("transpose semitones=90", "beyond the pitches"),
        ("transpose semitones=1 steps=1", "exactly one"),
        ("transpose semitones=1 bars=1,3", "not one range"),
        ("remove_part part=tuba", "1 Flute, 2 Clarinet, 3 Piano"),
        ("part=1 instrument=triangle", "pitched and unpitched"),
        ("part=1 volume_db=100", "volume_db within"),
        ("staff=3 visible=false", "hide the whole part"),
        ("part=1 visible=false part=2 visible=false part=3 visible=false", "every staff"),
        ("page width=8.5 height=11", "millimetres"),
    ],
)
def test_one_edit_that_cannot_be_made_stops_them_all(score, source, words, message):
    with pytest.raises(UsageError, match=message) as refusal:
        edit(score, ["append_bars", *split(words)])
    assert str(refusal.value).startswith(f"{score}: nothing was changed; edit ")
    assert (score.read_bytes(), history(score).can_undo) == (source.read_bytes(), 0)


def test_a_damaged_score_is_named(score):
    with editing_mscz(score) as root:
        root.find(".//Chord/durationType").text = "crotchet"
    with pytest.raises(InputError, match=r"is damaged.*crotchet"):
        edit(score, ["time=2/4"])


def test_an_edit_that_changes_nothing_is_no_step(score):
    assert [edit(score, ["part=1", "mute=true"]).changed for _ in range(2)] == [True, False]
    assert history(score).can_undo == 1


def test_later_formats_store_both_keys(score):
    with edit_score(score, "as MuseScore 4.1 and later write keys") as file:
        file.root.set("version", "4.20")
        for key in file.root.iter("accidental"):
            key.tag = "concertKey"
        for key in file.root.findall("Score/Staff[2]//concertKey"):
            key.addnext(key.makeelement("actualKey"))
            key.getnext().text, key.text = key.text, str(int(key.text) - 2)
    edit(score, split("transpose interval=M3 add_part instrument='alto saxophone'"))
    staves = read_score_xml(score).findall("Score/Staff")
    keys = [[staves[n].xpath(f"string(.//KeySig/{tag})") for tag in ("concertKey", "actualKey")] for n in (0, 1, 4)]
    assert keys == [["5", ""], ["5", "-5"], ["5", "-4"]]


def test_the_command_line(score, source, capsys):
    assert main(["transpose", str(score), "--interval", "-m2"]) == 0
    assert "down m2, from G major/E minor to F# major/D# minor" in capsys.readouterr().out
    assert main(["edit", str(score), '[{"op": "append_bars", "count": 2}]', "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bars"] == 10
    assert main(["undo", str(score), "--steps", "2"]) == 0
    assert score.read_bytes() == source.read_bytes()


def test_the_tool_and_the_help_name_every_edit_and_field(score):
    tool = Tool(next(operation for operation in OPERATIONS if operation.tool == "score_edit"))
    for name in EDITS:
        (line,) = [line for line in edit.__doc__.splitlines() if line.split()[:1] == [name]]
        assert {word.rstrip("=") for word in line.split()[1:]} == set(model_of(name).model_fields)
        described = tool.listing.input_schema["properties"]["edits"]["description"].partition(f" {name}")[2]
        assert all(field in described for field in model_of(name).model_fields)
    reply = tool.run(tool.checked({"input_path": str(score), "edits": [{"op": "delete_bars", "bars": [7, 8]}]}))
    assert reply.structured_content["bars"] == 6
