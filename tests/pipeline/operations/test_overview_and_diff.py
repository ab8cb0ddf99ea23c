import json

import pytest
from support.converted_plans import mscz_file, musicxml_file
from support.plans import plan, saved

from scorewright.core.errors import InputError, UsageError
from scorewright.pipeline.cli import main
from scorewright.pipeline.operations.diff import diff
from scorewright.pipeline.operations.musescore import musescore_convert
from scorewright.pipeline.operations.overview import overview

PARTS = [{"id": "soprano", "name": "Soprano"}, {"id": "piano", "name": "Piano"}]
BARS = [
    {"key": -1, "tempo": "Andante 4=80", "soprano": "(F4/2'Ah_'!p G4)", "piano.1": "[A3 C4]/1", "piano.2": "F2/1"},
    {"repeat": "end", "soprano": "3:2{A4/4 B4 C5} C5/2~", "piano.1": ["F4/2!< E4!end", "C4/1"]},
    {"soprano": "C5/1!fermata", "piano.2": "!clef:treble F4/1"},
]
SONG = plan(*BARS, parts=PARTS, title="Song")


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    return mscz_file(tmp_path_factory.mktemp("song") / "song.mscz", SONG)


def test_a_plan_its_musicxml_and_its_mscz_are_one_piece(song, tmp_path):
    paths = [saved(tmp_path, SONG), song.with_suffix(".musicxml"), song]
    pages = [overview(path) for path in paths]
    assert [page.format.split()[0] for page in pages] == ["plan", "MusicXML", "MuseScore"]
    for page in pages:
        assert [part.staves for part in page.parts] == [["soprano"], ["piano.1", "piano.2"]]
        assert (page.statistics, page.tempos) == (pages[0].statistics, ["1: Andante 4=80"])
    assert [diff(paths[0], other).differences for other in paths[1:]] == [[], []]


def test_midi_is_read_through_musescore(song, tmp_path):
    (midi,) = musescore_convert(song, output_path=tmp_path / "song.mid").files
    assert overview(midi).parts[0].range == "F4-C5"
    assert [path for path in tmp_path.iterdir() if path.name != ".scorewright"] == [midi]


def test_the_command_line_shows_an_edit(song, tmp_path, capsys):
    edited = plan(BARS[0] | {"piano.2": "F3/1"}, {"soprano": "R"}, *BARS[1:], parts=PARTS, title="Song")
    later = musicxml_file(tmp_path / "later.musicxml", edited)
    assert main(["diff", str(song), str(later)]) == 0
    assert capsys.readouterr().out == "bar 1, piano.2, notes: F2/1 -> F3/1\nbar 2 added: R\n"
    assert main(["diff", str(song), str(later), "--bars", "2-", "--json"]) == 0
    assert [found["what"] for found in json.loads(capsys.readouterr().out)["differences"]] == ["bars"]


def test_many_differences_are_summed_up(tmp_path):
    before, after = (saved(tmp_path, plan(*[text] * 30), f"{text[0]}.json") for text in ("C4/1", "D4/2 F4"))
    found = diff(before, after, limit=3)
    assert (len(found.differences), found.unlisted, found.summary) == (3, 27, {"s notes": "bars 1-30"})
    with pytest.raises(UsageError, match="within 1-30"):
        diff(before, after, bars="31")


def test_what_a_plan_lacks_is_said(tmp_path):
    assert overview(saved(tmp_path, plan("C4/1", bar_count=3))).not_read == ["not written yet: bars 2-3"]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.pdf", "neither a score"), ("a.mscz", "not well-formed"), ("absent.mscz", "cannot be read")]
)
def test_other_files_are_refused(tmp_path, name, cause):
    for present in ("a.pdf", "a.mscz"):
        (tmp_path / present).write_text("%PDF")
    with pytest.raises(InputError, match=cause):
        overview(tmp_path / name)
