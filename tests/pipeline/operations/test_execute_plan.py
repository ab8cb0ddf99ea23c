import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.actions import act, bars, copied, note, step
from support.editors import other_plugin, person_enters, require_headless_editor
from support.programs import real_musescore

from scorewright.core.errors import InputError, UsageError
from scorewright.editor.edits.undo import undo_steps
from scorewright.editor.live import opening
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import session_for
from scorewright.editor.live.window import Conversation
from scorewright.pipeline.operations.create_score import create_score
from scorewright.pipeline.operations.execute_plan import execute_plan

GRACE = step("addGraceNote", type="acciaccatura", pitch=59, startTick=0)
BAD_TIE = step("addTie", startTick=0)


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture(scope="module")
def created(tmp_path_factory):
    real_musescore()
    specification = {"title": "Air & <Song>", "measures": 2, "parts": [{"name": "Flute", "instrument_id": "flute"}]}
    return create_score(specification, output_path=tmp_path_factory.mktemp("created") / "air.mscz")


@pytest.fixture
def score(created, tmp_path):
    return copied(created.mscz_path, tmp_path)


@pytest.fixture
def plan_of(created, tmp_path):
    def write(target=created.target, **steps):
        document = {"target": target, "steps": [{"id": name, **each} for name, each in steps.items()]}
        (tmp_path / "plan.json").write_text(json.dumps(document))
        return str(tmp_path / "plan.json")

    return write


def ids(result):
    return "".join(each["id"] for each in result.completed)


def music(score, last=1):
    return bars(score, 1, last).removeprefix("!key:0 ")


def test_a_plan_finds_its_score_and_is_one_undo_step(score, plan_of):
    before = score.read_bytes()
    plan = plan_of(a=note(60), b=step("appendMeasure"), c=note(62), d=step("getScoreIdentity"), e=step("save"))
    result = execute_plan(plan)
    assert (result.status, ids(result), result.already_done) == ("executed", "abcde", 0)
    assert result.completed[3]["response"]["result"]["numMeasures"] == 3
    assert music(score, 3) == "C4/4 D4 r/2 | R | R"
    undo_steps(score)
    assert score.read_bytes() == before
    assert execute_plan(plan).already_done == 0
    assert music(score) == "C4/4 D4 r/2"


def test_the_plan_in_the_manual_runs(score):
    manual = (Path(__file__).parents[3] / "docs" / "run-actions.md").read_text()
    assert execute_plan(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1], score_path=score).status == "executed"
    assert music(score, 2) == "(C5/2!p D5~) | D5/1"


@pytest.mark.parametrize("field", ["targetId", "scoreName", "title", "numMeasures", "numStaves"])
def test_each_field_of_the_target_must_match(created, score, plan_of, field):
    before, actual = score.read_bytes(), created.target[field]
    result = execute_plan(plan_of(created.target | {field: actual * 2}, a=note(60)), score_path=score)
    assert (result.status, result.completed) == ("wrong_target", [])
    assert result.mismatches == {field: {"expected": actual * 2, "actual": actual}}
    assert score.read_bytes() == before


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ({"id": "a", "action": "save"}, "the id 'a' stands twice"),
        ({"action": "save"}, "id: is missing"),
        ("save", "should be an object"),
        ({"id": "b", "action": "addNote", "params": {"pitch": 60}}, "duration: is missing"),
    ],
)
def test_all_steps_are_checked_first(score, last, cause):
    before = score.read_bytes()
    result = execute_plan(json.dumps({"steps": [{"id": "a", **note(60)}, last]}), score_path=score)
    assert (result.status, result.failed_index) == ("error", 1)
    assert cause in result.error
    assert score.read_bytes() == before


@pytest.mark.parametrize("keeps_done_steps", [True, False])
def test_a_mended_plan_goes_on_from_its_cursor(created, score, plan_of, keeps_done_steps):
    done = {"a": note(60), "b": GRACE, "c": step("appendMeasure")}
    failed = execute_plan(plan_of(**done, d=BAD_TIE, e=note(64)))
    assert (failed.status, ids(failed), failed.failed_step) == ("incomplete", "abc", "d")
    assert "the same pitch does not follow" in failed.error
    result = execute_plan(plan_of(**(done if keeps_done_steps else {}), d=note(62), e=note(64)))
    assert (result.status, result.already_done) == ("executed", 3 * keeps_done_steps)
    assert music(score, 9) == "slash{B3/8} C4/4 D4 E4 r | R | R"


def test_a_step_that_has_run_cannot_be_changed(score, plan_of):
    execute_plan(plan_of(a=note(60), b=GRACE, c=BAD_TIE))
    result = execute_plan(plan_of(a=note(61), b=GRACE))
    assert (result.status, result.failed_index) == ("error", 0)
    assert music(score) == "slash{B3/8} C4/4 r r/2"


def test_a_finished_plan_runs_again_only_if_asked(score, plan_of):
    execute_plan(plan_of(a=note(60)))
    assert execute_plan(plan_of(a=GRACE)).already_done == 0
    assert execute_plan(plan_of(a=GRACE)).already_done == 1
    assert execute_plan(plan_of(a=GRACE, b=note(62, startTick=480))).already_done == 1
    assert music(score) == "slash{B3/8} C4/4 D4 r/2"
    execute_plan(plan_of(a=GRACE), restart=True)
    assert music(score) == "slash{B3/8 B3} C4/4 D4 r/2"


def test_a_plan_that_only_reads_is_never_answered_from_the_journal(score, plan_of):
    execute_plan(plan_of(None, a=step("getScoreIdentity")), score_path=score)
    act(score, step("appendMeasure"))
    result = execute_plan(plan_of(None, a=step("getScoreIdentity")), score_path=score)
    assert result.completed[0]["response"]["result"]["numMeasures"] == 3


def test_undo_in_a_plan_takes_back_one_step(score, plan_of):
    execute_plan(plan_of(a=note(60), b=note(62), c=step("undo")))
    assert music(score) == "C4/4 r r/2"


def killed(plan, moment):
    """The process dies just before the score is replaced, or just after."""
    program = (
        "import os, sys\n"
        "from scorewright.editor.edits.history.store import History\n"
        "from scorewright.pipeline.operations.execute_plan import execute_plan\n"
        "change = History.change_score\n"
        "History.change_score = lambda *given: (sys.argv[2] == 'after' and change(*given), os._exit(9))\n"
        "execute_plan(sys.argv[1])\n"
    )
    assert subprocess.run([sys.executable, "-c", program, plan, moment], check=False).returncode == 9


@pytest.mark.parametrize("moment", ["before", "after"])
def test_no_step_runs_twice_after_a_kill(score, plan_of, moment):
    plan = plan_of(a=note(60), b=GRACE, c=step("appendMeasure"))
    killed(plan, moment)
    (journal,) = score.parent.glob(".scorewright/plans/*/*.jsonl")
    journal.write_bytes(journal.read_bytes() + b'{"complete": {"ste')
    result = execute_plan(plan)
    assert (result.status, result.already_done) == ("executed", 3 * (moment == "after"))
    assert music(score, 9) == "slash{B3/8} C4/4 r r/2 | R | R"
    assert execute_plan(plan).already_done == 3


def test_steps_are_in_doubt_if_the_score_changed_after_the_kill(score, plan_of):
    plan = plan_of(a=step("appendMeasure"))
    killed(plan, "after")
    act(score, note(72))
    result = execute_plan(plan)
    assert (result.status, result.failed_step) == ("incomplete", "a")
    assert "may or may not" in result.error
    assert music(score, 9) == "C5/4 r r/2 | R | R"


@pytest.mark.parametrize(("header", "cause"), [('{"version": 2}', "upgrade"), ("[]", "damaged")])
def test_a_journal_that_cannot_be_read_stops_the_plan(score, plan_of, header, cause):
    execute_plan(plan := plan_of(a=note(60)))
    (journal,) = score.parent.glob(".scorewright/plans/*/*.jsonl")
    assert json.loads(journal.read_text().splitlines()[0])["version"] == 1
    journal.write_text(header + "\n")
    with pytest.raises(InputError, match=cause):
        execute_plan(plan)


def test_a_plan_needs_a_score(plan_of):
    with pytest.raises(UsageError, match=r"there is no .*air\.mscz"):
        execute_plan(plan_of(a=note(60)))
    with pytest.raises(UsageError, match="has no target"):
        execute_plan(plan_of(None, a=note(60)))


@pytest.fixture
def open_score(score):
    require_headless_editor()
    binding = opening.open_score(score, headless=True)
    yield binding
    opening.close_score(score)


def test_a_plan_does_the_same_in_the_editor_as_on_a_file(created, score, open_score, plan_of, tmp_path):
    (tmp_path / "closed").mkdir()
    closed = copied(created.mscz_path, tmp_path / "closed")
    act(closed, note(79, measure=2))
    person_enters(score, 79, measure=2)
    first = {"a": note(60), "b": GRACE, "c": step("appendMeasure"), "d": step("addDynamic", type="p", startTick=0)}
    for where in ({"score_path": closed}, {}):
        assert execute_plan(plan_of(**first, e=BAD_TIE), **where).failed_step == "e"
    for where in ({"score_path": closed}, {"url": open_score.url}):
        result = execute_plan(plan_of(**first, e=note(62), f=step("addSlur", startTick=0, ticks=480)), **where)
        assert (result.status, result.already_done) == ("executed", 4)
    with session_for(score) as session:
        assert session.capabilities["score"]["numMeasures"] == 3
    assert music(score, 9) == music(closed, 9) == "slash{B3/8} (C4/4!p D4) r/2 | G5/4 r r/2 | R"


@pytest.mark.parametrize("arrives", [True, False])
def test_an_edit_whose_answer_is_lost_is_sent_again_only_if_the_score_lacks_it(score, open_score, plan_of, arrives):
    request = Conversation.request

    def losing(client, action, params=None):
        if action != "addNote":
            return request(client, action, params)
        if arrives:
            request(client, action, params)
        raise EditorError("no answer", "timeout")

    plan = plan_of(a=note(60), b=GRACE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Conversation, "request", losing)
        assert execute_plan(plan).failed_step == "a"
    assert execute_plan(plan).status == ("incomplete" if arrives else "executed")
    assert music(score) == ("C4/4 r r/2" if arrives else "slash{B3/8} C4/4 r r/2")


@contextmanager
def answering(answers, key="action"):
    """A stand-in for another project's plugin, and the edits that reached it. None drops the connection."""
    received = []

    def answer(request, socket):
        name = request.get(key, "")
        received.extend([name] * name.startswith("add"))
        if (result := {"ping": "pong", **answers}.get(name, {"error": "Unknown command"})) is None:
            return socket.close()
        return {"status": "success", "result": result} if key == "action" else {"result": result}

    with other_plugin(answer) as (url, _):
        yield url, received


@pytest.mark.parametrize("key", ["action", "command"])
def test_another_plugin_is_sent_no_step_twice(plan_of, key):
    answers = {"addOne": {"success": True}, "addTwo": {"success": False, "error": "no room"}, "addThree": None}
    with answering(answers, key) as (url, received):
        plan = plan_of(None, a=step("addOne"), b=step("addTwo"), c=step("addThree"), d=step("addOne"))
        refused = execute_plan(plan, url=url)
        assert (refused.status, ids(refused), refused.failed_step) == ("incomplete", "a", "b")
        assert "no room" in refused.error
        answers["addTwo"] = {"success": True}
        assert execute_plan(plan, url=url).failed_step == "c"
        assert "may or may not" in execute_plan(plan, url=url).error
        result = execute_plan(plan_of(None, a=step("addOne"), b=step("addTwo"), d=step("addOne")), url=url)
    assert (result.status, ids(result)) == ("executed", "abd")
    assert received == ["addOne", "addTwo", "addTwo", "addThree", "addOne"]


def test_another_plugin_is_asked_for_its_score_and_its_actions_first(created, plan_of):
    answers = {"addNote": {"success": True}}
    with answering(answers) as (url, received):
        with pytest.raises(UsageError, match="cannot say which score is open"):
            execute_plan(plan_of(a=note(60)), url=url)
        answers["getScoreIdentity"] = created.target | {"numStaves": 5}
        assert execute_plan(plan_of(a=note(60)), url=url).mismatches == {"numStaves": {"expected": 1, "actual": 5}}
        answers |= {"getScoreIdentity": created.target, "getCapabilities": {"commands": ["addNote"]}}
        assert execute_plan(plan_of(a=note(60), b=BAD_TIE), url=url).failed_index == 1
        assert received == []
        assert execute_plan(plan_of(a=note(60)), url=url).status == "executed"
    assert received == ["addNote"]
