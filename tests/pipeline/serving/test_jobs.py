"""Calls that outlast the server's patience. Real operations are held at a chosen write, so nothing hangs on timing."""

import threading

import anyio
import pytest
from support.converted_plans import mscz_file
from support.mcp_client import converse_in_process, status_of, until, until_complete
from support.page_files import book
from support.plans import plan, saved

from scorewright.core.storage.archive import read_score_xml
from scorewright.core.workers import Workers
from scorewright.pipeline import api
from scorewright.pipeline.serving import jobs, watch
from scorewright.pipeline.serving.tools import Tool

PATIENCE = 0.05


class Hold:
    """Stops the server's work just before it writes a file of this name, and counts the tools' runs."""

    def __init__(self, monkeypatch, name):
        self.reached, self.go, self.runs, self.ended = threading.Event(), threading.Event(), 0, 0
        note, run = watch.Watch._note_write, jobs.Job._work

        def held_write(watcher, finished, path):
            if path.name == name and threading.current_thread() is not threading.main_thread():
                self.reached.set()
                assert self.go.wait(120)
            note(watcher, finished, path)

        def counted_run(job):
            self.runs += 1
            try:
                return run(job)
            finally:
                self.ended += 1

        monkeypatch.setattr(watch.Watch, "_note_write", held_write)
        monkeypatch.setattr(jobs.Job, "_work", counted_run)

    async def leave(self, client, name, arguments):
        assert status_of(await client.call_tool(name, arguments)) == "incomplete"
        await until(self.reached.is_set)

    async def finish(self):
        self.go.set()
        await until(lambda: self.ended == self.runs)


@pytest.fixture(scope="module")
def two_bars(tmp_path_factory):
    return mscz_file(tmp_path_factory.mktemp("score") / "a.mscz", plan("C4/1", "D4/1")).read_bytes()


@pytest.fixture
def score(tmp_path, two_bars):
    (tmp_path / "a.mscz").write_bytes(two_bars)
    return tmp_path / "a.mscz"


def appending(score):
    return {"input_path": str(score), "edits": [{"op": "append_bars", "count": 1}]}


def bars_in(score):
    return len(read_score_xml(score).findall("Score/Staff/Measure"))


def steps_in(musicxml):
    return [step.text for step in read_score_xml(musicxml).iter("step")]


def test_a_page_that_needs_many_calls_is_read_once(tmp_path, monkeypatch):
    started, call = [], Workers._call
    monkeypatch.setattr(Workers, "_call", lambda *given: started.append(given[1]) or call(*given))
    draft = {"input_path": str(book(tmp_path / "a.pdf", "m")), "output_dir": str(tmp_path / "work")}

    async def conversation(client):
        replies = [await client.call_tool("score_draft", draft)]
        while status_of(replies[-1]) == "incomplete":
            replies.append(await client.call_tool("score_draft", draft))
        return [reply.structured_content for reply in replies]

    *waits, drafted = converse_in_process(conversation, patience=PATIENCE)
    assert drafted["bars"] == 6
    assert {"preparing pages", "reading pages"} <= {wait["progress"].get("step") for wait in waits}
    assert "score_draft again with the same arguments" in waits[0]["next"]
    assert [sum(name.endswith(step) for name in started) for step in (":prepare_source_page", ":symbols_of")] == [1, 1]


@pytest.mark.parametrize("ends_unattended", [False, True])
def test_an_edit_is_made_once_however_often_it_is_asked_for(score, monkeypatch, ends_unattended):
    hold = Hold(monkeypatch, score.name)

    async def conversation(client):
        for _ in range(3):
            await hold.leave(client, "score_edit", appending(score))
        if ends_unattended:
            await hold.finish()
        hold.go.set()
        first = await until_complete(client, "score_edit", appending(score))
        assert (status_of(first), bars_in(score)) == ("pass", 3)
        await until_complete(client, "score_edit", appending(score))

    converse_in_process(conversation, patience=PATIENCE)
    assert bars_in(score) == 4


def test_equal_edits_that_are_sent_together_are_both_made(score):
    async def conversation(client):
        async with anyio.create_task_group() as tasks:
            for _ in range(2):
                tasks.start_soon(client.call_tool, "score_edit", appending(score))

    converse_in_process(conversation)
    assert bars_in(score) == 4


def test_an_edit_that_was_undone_meanwhile_is_not_reported_as_standing(score, monkeypatch):
    hold = Hold(monkeypatch, score.name)

    async def conversation(client):
        await hold.leave(client, "score_edit", appending(score))
        await hold.finish()
        api.undo(score)
        return (await until_complete(client, "score_edit", appending(score))).structured_content

    edited = converse_in_process(conversation, patience=PATIENCE)
    assert (edited["status"], bars_in(score)) == ("needs_review", 2)
    assert f"{score} has changed since" in edited["outdated"]


def test_an_edit_that_a_cancel_came_too_late_for_is_not_made_again(score, monkeypatch):
    hold = Hold(monkeypatch, score.name)

    async def conversation(client):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "score_edit", appending(score))
            await until(hold.reached.is_set)
            tasks.cancel_scope.cancel()
        await hold.finish()
        await client.call_tool("score_edit", appending(score))

    converse_in_process(conversation)
    assert (bars_in(score), hold.runs) == (3, 1)
    api.undo(score)
    assert bars_in(score) == 2


@pytest.mark.parametrize("change", ["nothing", "the plan, during", "the plan, after", "the output"])
def test_a_build_is_done_again_only_if_its_files_have_changed(tmp_path, monkeypatch, change):
    source, target = saved(tmp_path, plan("C4/1")), tmp_path / "a.musicxml"
    build, hold = {"input_path": str(source), "output_path": str(target)}, Hold(monkeypatch, target.name)

    async def conversation(client):
        await hold.leave(client, "score_compile", build)
        if change == "the plan, during":
            saved(tmp_path, plan("G4/1"))
        await hold.finish()
        if change == "the plan, after":
            saved(tmp_path, plan("G4/1"))
        elif change == "the output":
            target.unlink()
        return await until_complete(client, "score_compile", build)

    assert status_of(converse_in_process(conversation, patience=PATIENCE)) == "pass"
    assert steps_in(target) == (["G"] if "plan" in change else ["C"])
    assert hold.runs == (1 if change == "nothing" else 2)


@pytest.mark.parametrize(("fresh_s", "runs"), [(600, 1), (0, 2)])
def test_a_result_that_rests_on_no_file_is_made_again_once_it_is_old(monkeypatch, fresh_s, runs):
    monkeypatch.setattr(jobs, "FRESH_S", fresh_s)
    hold, run = Hold(monkeypatch, None), Tool.run
    monkeypatch.setattr(Tool, "run", lambda *given: hold.go.wait(120) and run(*given))

    async def conversation(client):
        assert status_of(await client.call_tool("score_guide", {})) == "incomplete"
        await hold.finish()
        await client.call_tool("score_guide", {})
        await until(lambda: hold.ended == runs)

    converse_in_process(conversation, patience=PATIENCE)
    assert hold.runs == runs
