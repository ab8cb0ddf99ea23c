"""The real plugin in one real, offscreen MuseScore."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import mcp
import psutil
import pytest
from support.actions import act, bars, note, step
from support.editors import QUARTER, person_enters

from scorewright.core.comparing.diff import diff_scores
from scorewright.core.errors import UsageError
from scorewright.editor.edits.editing import edit_score
from scorewright.editor.edits.undo import undo_steps
from scorewright.editor.live.bindings import binding_of
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import session_for
from scorewright.editor.live.window import Conversation
from scorewright.editor.mscx.document import read_mscz
from scorewright.pipeline.cli import main
from scorewright.pipeline.operations import live
from scorewright.pipeline.operations.passages import read_passage, write_passage
from scorewright.pipeline.operations.setup import mcp_config
from scorewright.pipeline.registry import OPERATIONS
from scorewright.pipeline.serving.tools import Tool
from scorewright.plugin.connection import read_connection


@pytest.fixture(scope="module")
def opened(pristine, tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "Duo für zwei.v2.mscz"
    path.write_bytes(pristine)
    assert live.open_score(path, headless=True).status == "connected"
    yield path
    live.close_score(path)


@pytest.fixture
def score(opened, pristine):
    read_passage(opened)
    opened.write_bytes(pristine)
    with session_for(opened) as session:
        if session.is_behind:
            session.reload()
    send(opened, step("goToBeginningOfScore"))
    shutil.rmtree(opened.parent / ".scorewright", ignore_errors=True)
    return opened


def send(path, command):
    return live.editor_command(command["action"], command["params"], input_path=path)


def shown(path):
    """A file of what the editor has now."""
    with session_for(path) as session:
        copy = path.with_stem("shown")
        copy.write_bytes(session.as_the_editor_saves_it())
    return copy


@pytest.mark.parametrize(
    ("route", "command"),
    [
        ("native", note(73, "3/8", measure=3)),
        ("native", step("addChord", staff=1, measure=3, duration="1/2", pitches=[61, 64, 68])),
        ("native", step("addChord", staff=1, measure=3, duration="1/1", pitches=[61, 66], tpcs=[11, 10])),
        ("native", step("addLyrics", startTick=0, lyrics=["Ky-", "ri-", "e & <co>"], verse=1)),
        ("native", step("addDynamic", staff=1, measure=1, type="ff")),
        ("native", step("addStaffText", measure=2, text="<b>schön</b> & ruhig")),
        ("native", step("addRehearsalMark", measure=3, text="B")),
        ("native", step("setTempo", measure=3, bpm=52.5, beatUnit="half")),
        ("file", note(60, startTick=0)),
        ("file", note(60, "1/1", startTick=3840 + 480)),
        ("file", note(60, measure=3, voice=1)),
        ("file", step("addLyrics", measure=2, lyrics=["in", "threes"])),
        ("file", step("addDynamic", measure=1, type="sfz")),
        # MuseScore 3.2 cannot read the last barline.
        (None, step("appendMeasure", count=2)),
    ],
)
def test_either_route_gives_what_the_action_gives_on_a_file(score, pristine, tmp_path, route, command):
    twin = tmp_path / "twin.mscz"
    twin.write_bytes(pristine)
    (expected,) = act(twin, command)
    answer = send(score, command)
    assert (answer.route, answer.result) == (route or answer.route, expected)
    assert diff_scores(read_mscz(twin), read_mscz(score)) == []
    assert diff_scores(read_mscz(twin), read_mscz(shown(score))) == []
    undo_steps(score)
    assert score.read_bytes() == pristine


def test_bars_are_appended_natively_where_the_last_barline_is_musescores_own(score):
    with edit_score(score, "plain end") as file:
        for barline in file.root.xpath("Score/Staff/Measure[last()]/voice/BarLine"):
            barline.getparent().remove(barline)
    assert send(score, step("appendMeasure", count=2)).route == "native"
    assert len(read_mscz(score).bars) == 8


def test_a_native_edit_that_is_rolled_back_leaves_nothing(score, pristine):
    with pytest.raises(UsageError, match="tpc 14 does not spell"):
        send(score, step("addChord", measure=3, duration="1/4", pitches=[60, 62], tpcs=[14, 14]))
    assert (bars(shown(score), 3), score.read_bytes()) == (bars(score, 3), pristine)


def test_the_cursor_lasts_between_commands_and_a_mark_set_twice_stays(score, capsys):
    for words in (["goToMeasure", '{"measure": 4}'], *[["addNote", json.dumps(note(p)["params"])] for p in (67, 69)]):
        assert main(["editor-command", *words]) == 0
    assert main(["editor-command", "getCursorInfo", "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["result"]["currentSelection"]["startTick"] == 6720
    twice = [send(score, step("addDynamic", measure=4, type="p")).result["changed"] for _ in range(2)]
    assert twice == [True, False]
    assert bars(score, 4).startswith("G4/4!p A4")


def test_an_agent_edits_over_mcp(score):
    async def converse():
        server = mcp.StdioServerParameters(**mcp_config().server | {"env": dict(os.environ)})
        async with mcp.Client(server) as client:
            calls = [note(62, measure=3), {"action": "getScoreIdentity"}, {"action": "addNot"}]
            return [await client.call_tool("musescore_websocket_command", call) for call in calls]

    added, identity, unknown = anyio.run(converse)
    assert (added.structured_content["route"], bars(score, 3)[:2]) == ("native", "D4")
    assert identity.structured_content["result"]["scoreName"] == score.stem
    assert (unknown.is_error, "did you mean addNote" in unknown.content[0].text) == (True, True)


def test_looking_changes_no_byte_and_opening_again_starts_nothing(score, pristine):
    before = binding_of(score)
    read_passage(score)
    live.open_score(score, headless=True)
    status = live.editor_status()
    assert (score.read_bytes(), binding_of(score)) == (pristine, before)
    assert (status.status, status.open_score["numMeasures"], status.commands["refused"]) == ("connected", 6, [])
    assert "addNote" in status.commands["native"]


def test_a_persons_unsaved_edit_survives_our_write_and_our_undo(score):
    person_enters(score, 79, measure=5)
    write_passage(score, {"bars": [{"bar": 3, "flute": "A4/1"}]})
    assert [bars(shown(score), n)[:4] for n in (3, 5)] == ["A4/1", "G5/4"]
    undo_steps(score)
    assert [bars(shown(score), n)[:2] for n in (3, 5)] == [bars(score, 4), "G5"]


def test_undo_refuses_after_a_persons_unsaved_edit(score):
    send(score, note(60, measure=3))
    person_enters(score, 79, measure=5)
    assert main(["undo", str(score)]) != 0
    assert [bars(shown(score), n)[:2] for n in (3, 5)] == ["C4", "G5"]


def test_when_file_and_editor_both_changed_neither_is_lost(score, pristine, tmp_path, caplog):
    other = tmp_path / "other.mscz"
    other.write_bytes(pristine)
    act(other, note(60, measure=3))
    person_enters(score, 79, measure=5)
    shutil.copy(other, score)
    read_passage(score)
    (kept,) = (score.parent / ".scorewright").glob("*.mscz")
    assert (bars(score, 5)[:2], kept.read_bytes()) == ("G5", other.read_bytes())
    assert str(kept) in caplog.text


def test_an_agent_is_told_where_the_other_version_is_kept(score, pristine, tmp_path):
    (other := tmp_path / "other.mscz").write_bytes(pristine)
    act(other, note(60, measure=3))
    person_enters(score, 79, measure=5)
    shutil.copy(other, score)
    (tool,) = (Tool(operation) for operation in OPERATIONS if operation.tool == "read_passage")
    (told,) = tool.run({"input_path": score, "bars": "1"}).structured_content["cautions"]
    assert Path(told.partition("kept as ")[2]).read_bytes() == other.read_bytes()


def test_a_save_over_our_change_is_reported(score, monkeypatch):
    request = Conversation.request

    def saving_on_close(client, action, params=None):
        # As when a person answers "Save" in the dialog that closing a changed score opens.
        if action == "reload":
            request(client, "save")
        return request(client, action, params)

    monkeypatch.setattr(Conversation, "request", saving_on_close)
    with pytest.raises(EditorError, match="saved in the editor over this change"):
        write_passage(score, {"bars": [{"bar": 3, "flute": "A4/1"}]})


def test_a_shown_bar_is_the_selection_and_reads_as_a_passage(score):
    send(score, step("showMeasure", measure=2, staff=0))
    assert send(score, step("getSelection")).result["passage"] == read_passage(score, bars="2", staves="1").passage
    send(score, step("showMeasure", measure=6, staff=1))
    selection = send(score, step("syncStateToSelection")).result["currentSelection"]
    assert (selection["measure"], selection["startStaff"]) == (6, 1)
    with pytest.raises(EditorError, match="has 6 bars"):
        send(score, step("showMeasure", measure=7))


def test_another_programs_change_is_read_at_once_and_loaded_with_the_next_edit(score, pristine, tmp_path):
    (other := tmp_path / "other.mscz").write_bytes(pristine)
    act(other, note(60, measure=3))
    send(score, step("showMeasure", measure=2))
    shutil.copy(other, score)
    assert "C4" in json.dumps(read_passage(score, bars="3").passage)
    assert send(score, step("getSelection")).result["selection"]["startMeasure"] == 2
    assert score.read_bytes() == other.read_bytes()
    send(score, note(62, measure=4))
    assert [bar[:2] for bar in bars(shown(score), 3, 4).split(" | ")] == ["C4", "D4"]


def test_a_persons_own_save_is_no_conflict(score, caplog):
    person_enters(score, 79, measure=5)
    with session_for(score) as session:
        session.plugin.request("save")
    saved = score.read_bytes()
    read_passage(score)
    assert (score.read_bytes(), caplog.text, list(score.parent.glob(".scorewright/*.mscz"))) == (saved, "", [])


def test_the_editor_listens_on_nothing_and_serves_several_callers_at_once(score):
    with session_for(score), ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda url: live.editor_status(url=url).status, [binding_of(score).url] * 4))
        ours = {held.laddr.ip for held in psutil.Process().net_connections() if held.status == psutil.CONN_LISTEN}
    theirs = psutil.Process(binding_of(score).process_id).net_connections()
    assert (statuses, ours) == (["connected"] * 4, {"127.0.0.1"})
    assert [held for held in theirs if held.status == psutil.CONN_LISTEN] == []


def test_the_plugin_refuses_bad_requests_and_goes_on(score, pristine):
    binding = binding_of(score)
    token = read_connection(binding.path.parent / binding.plugin_folder).token
    edit = {"staff": 0, "voice": 0, "measure": 3, "pitch": 60, "duration": QUARTER}
    good = {"action": "addNote", "params": edit, "token": token, "score": score.stem}
    requests = [
        ("token", good | {"token": token[:-1]}),
        ("token", {"action": "getCapabilities"}),
        ("wrong_score", good | {"score": "another"}),
        ("unknown", good | {"action": "constructor"}),
        ("malformed", good | {"params": []}),
        ("malformed", "{"),
        ("oversized", " " * 1_000_001),
        ("path", good | {"action": "reload", "params": {"path": str(shown(score))}}),
        (None, good | {"action": "getSelection", "id": "once"}),
        ("repeated", good | {"id": "once"}),
    ]
    with session_for(score) as session:
        for code, request in requests:
            reply = session.plugin.exchange("test", request if isinstance(request, str) else json.dumps(request))
            assert reply.get("code") == code
    read_passage(score)
    assert score.read_bytes() == pristine
