import json
import subprocess
import sys

import pytest
from support.plans import PIANO, plan, saved

from scorewright.core.errors import InputError, PlanError
from scorewright.pipeline.operations.inspect import inspect, validate
from scorewright.pipeline.operations.patch import patch


def stored(path, key="s"):
    return {entry["bar"]: entry.get(key) for entry in json.loads(path.read_text())["bars"]}


@pytest.fixture
def path(tmp_path):
    return saved(tmp_path, plan("C4/1", "D4/1", "=2", bar_count=6))


def test_a_plan_is_written_bit_by_bit_in_any_order(tmp_path):
    header = patch(tmp_path, {"parts": PIANO, "bar_count": 3})
    late = patch(tmp_path, {"bar": 3, "p.2": "F3/2."})
    early = patch(tmp_path, {"bars": [{"bar": 1, "time": "3/4", "key": 1, "p.1": "F4/2."}]}, echo=True)
    assert [(r.status, r.remaining) for r in (header, late, early)] == [
        ("awaiting_agent", n) for n in ("1-3", "1-2", "2")
    ]
    assert (header.staves["p.2"], late.staves) == ("piano, bass clef", {})
    assert early.pitches == ["1 p.1: F#4"]
    assert patch(tmp_path, {"bar": 2, "p.1": "R"}).status == validate(tmp_path).status == "pass"
    assert inspect(tmp_path, bars="3", echo=True).pitches == ["3 p.2: F#3"]


def test_a_patch_changes_only_what_it_names(path):
    patch(path, {"title": "T", "bars": [{"bar": 1, "key": 2}, {"bar": 2, "doubt": "?"}]})
    patch(path, {"title": None, "bars": [{"bar": 2, "doubt": None}, {"bar": 3, "s": None}]})
    document = json.loads(path.read_text())
    assert document["bars"] == [{"bar": 1, "time": "4/4", "key": 2, "s": "C4/1"}, {"bar": 2, "s": "D4/1"}]
    assert ("title" in document, document["version"]) == (False, 2)


def test_errors_are_heard_at_once_and_remembered(path):
    report = patch(path, {"bars": [{"bar": 5, "s": "C4/2"}, {"bar": 4, "s": "E4/1"}]})
    assert (report.status, [(p.bar, p.staff_id) for p in report.problems]) == ("needs_review", [(5, "s")])
    assert patch(path, {"bar": 1, "s": "E4/1"}).errors_elsewhere == "5"


def test_a_mistyped_bar_leaves_earlier_work(path):
    report = patch(path, {"bars": [{"bar": 1, "s": "c4/1"}, {"bar": 2, "t": "E4/1"}, {"bar": 0}, {"bar": 4, "s": "R"}]})
    assert stored(path) == {1: "C4/1", 2: "D4/1", 3: "=2", 4: "R"}
    assert [p.message.endswith(("was kept)", "not stored)", "Not stored")) for p in report.problems] == [True] * 3


@pytest.mark.parametrize("broken", [{"titel": "x"}, {"bars": 5}, {"parts": [{}]}, {"insert": 3}, {"delete": "2"}])
def test_a_malformed_patch_changes_nothing(path, broken):
    before = path.read_bytes()
    with pytest.raises(PlanError):
        patch(path, broken)
    assert path.read_bytes() == before


def test_ranges_insertions_and_deletions_keep_copies_right(path):
    patch(path, {"bar": "4-5", "same_as": 2})
    assert stored(path, "same_as") == {1: None, 2: None, 3: None, 4: 2, 5: 3}
    assert patch(path, {"insert": {"before": 2}}).remaining == "2"
    assert (stored(path)[4], stored(path, "same_as")[6]) == ("=3", 4)
    patch(path, {"delete": "1-2", "bar_count": 4})
    assert (stored(path, "time")[1], stored(path)[2], validate(path).status) == ("4/4", "=1", "pass")


def test_far_clefs_keys_and_octave_lines_govern_a_patch(tmp_path):
    path = saved(tmp_path, plan({"key": 1, "s": "!clef:bass C3/1!8vb"}, *["C3/1"] * 40, "C3/1!8-end", bar_count=50))
    report = patch(path, {"bar": 21, "s": "F2/1"}, echo=True)
    assert (report.pitches, report.problems) == (["21 s: F#1"], [])


def test_processes_writing_different_bars_lose_nothing(tmp_path):
    path = saved(tmp_path, plan("R"))
    script = (
        "import sys, pathlib; from scorewright.pipeline.operations.patch import patch\n"
        "for n in range(int(sys.argv[2]), 62, 3): patch(pathlib.Path(sys.argv[1]), {'bar': n, 's': 'C4/1'})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, path, str(first)]) for first in (2, 3, 4)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert list(stored(path)) == list(range(1, 62))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"bars": [1,]}', "line 1, column 13"),
        (b'{"bars": [{"bar": 2, "s": "R", "s": "R"}]}', "'s' stands twice in bar 2"),
        (b'{"title": "Fr\xfch"}', "save it as UTF-8"),
        (b'{"version": 3}', "upgrade Scorewright"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_an_unreadable_plan_is_refused_and_left(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        patch(path, {"title": "x"})
    assert path.read_bytes() == content


def test_a_part_is_renamed_wherever_it_is_named(tmp_path):
    bars = [
        {"key": {"*": 0, "piano": 1}, "flute": "C5/1", "piano.1": ["=flute notes", "E4/1"], "doubt": {"piano.2": "?"}}
    ]
    path = saved(
        tmp_path, plan(*bars, parts=[{"id": "flute"}, {"id": "piano"}], groups=[{"parts": ["flute", "piano"]}])
    )
    report = patch(path, {"rename": {"flute": "a", "piano": "b"}, "bars": [{"bar": 1, "b.2": "C3/1"}]})
    document = json.loads(path.read_text())
    assert (report.problems, report.staves["a"], document["groups"]) == (
        [],
        "flute, treble clef",
        [{"parts": ["a", "b"]}],
    )
    assert [document["bars"][0][key] for key in ("key", "b.1", "doubt")] == [
        {"*": 0, "b": 1},
        ["=a notes", "E4/1"],
        {"b.2": "?"},
    ]


@pytest.mark.parametrize(
    ("new_ids", "cause"),
    [({"x": "y"}, "no part 'x'"), ({"s": "key"}, "is taken"), ({"s": "1 a"}, "malformed"), ("s", "takes old")],
)
def test_a_faulty_renaming_stores_nothing(path, new_ids, cause):
    before = path.read_text()
    with pytest.raises(PlanError, match=cause):
        patch(path, {"rename": new_ids})
    assert path.read_text() == before


def test_the_whole_header_is_shown_alone_and_with_the_first_bar(path):
    patch(
        path,
        {"subtitle": "Stray", "composer": "Anon", "parts": [{"id": "s", "name": "Violino", "instrument": "viola"}]},
    )
    for bars in (None, "1-2"):
        text = inspect(path, bars=bars).text()
        assert all(word in text for word in ("Stray", "Anon", "Violino", "s: viola, alto clef"))
    assert "Stray" not in inspect(path, bars="2").text()


def test_null_removes_one_staffs_doubt(tmp_path):
    patch(tmp_path, {"parts": PIANO, "bars": [{"bar": 1, "time": "4/4", "doubt": {"p.1": "faint", "p.2": "blot"}}]})
    patch(tmp_path, {"bar": 1, "doubt": {"p.1": None}})
    assert stored(tmp_path / "plan.json", "doubt") == {1: {"p.2": "blot"}}
    patch(tmp_path, {"bar": 1, "doubt": {"p.2": None}})
    assert stored(tmp_path / "plan.json", "doubt") == {1: None}
