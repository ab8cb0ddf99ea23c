"""One action on a bound score: through MuseScore's API where the plugin can, and otherwise through the file."""

from dataclasses import dataclass
from typing import Any, Literal

from scorewright.core.errors import UsageError
from scorewright.core.plan.staff_texts import choose_staves
from scorewright.core.progress import uninterrupted
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.run import run_on_file
from scorewright.editor.actions.table import ACTIONS, Call, check_action, validated
from scorewright.editor.edits.editing import record_step
from scorewright.editor.edits.passages.reading import read_passage
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import Session, changing, reading
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.mscx.elements.techniques import names_a_technique
from scorewright.editor.mscx.file import load_file

Route = Literal["native", "file"]


class _Shown(p.Parameters):
    measure: p.Count
    staff: p.Index = 0


# The actions that mean nothing without an editor.
EDITOR_ACTIONS: dict[str, type[p.Parameters]] = {
    "getSelection": p.Parameters,
    "showMeasure": _Shown,
    "play": p.Parameters,
    "stop": p.Parameters,
}


@dataclass(frozen=True)
class Answer:
    result: Any
    route: Route
    cursor: Cursor


def working_actions(capabilities: dict[str, Any]) -> dict[str, list[str]]:
    """The actions by route. A native action goes through the file where the plugin declines it."""
    native = [*EDITOR_ACTIONS, *capabilities["edits"]]
    return {"native": native, "file": [name for name in ACTIONS if name not in native], "refused": []}


def run_command(session: Session, action: str, params: dict[str, Any] | None) -> Answer:
    """Run one action at the cursor that the last command left, in this process or another."""
    cursor = Cursor.from_wire(session.binding.cursor)
    if action in EDITOR_ACTIONS:
        answer = Answer(_ask_editor(session, action, params or {}), "native", cursor)
    else:
        answer = run_call(session, check_action(action, params), cursor)
    if answer.cursor != cursor:
        session.binding.cursor = answer.cursor.to_wire()
        session.binding.store()
    return answer


def run_call(session: Session, call: Call, cursor: Cursor, *, brief: bool = False) -> Answer:
    """An edit is one undo step, and is in the file when this returns."""
    is_native = call.name in session.capabilities["edits"]
    with changing(session) if call.edits or call.name == "undo" else reading(session):
        if call.name == "syncStateToSelection" and (selection := _selection(session)):
            cursor = Cursor.from_wire(selection | {"totalDuration": selection["endTick"] - selection["startTick"]})
        if is_native and (answer := _try_natively(session, call, cursor, brief=brief)):
            return answer
        outcome = run_on_file(session.path, [call], cursor, brief=brief)
    result = outcome.results[0]
    if call.name == "getCapabilities":
        routes = working_actions(session.capabilities)
        result |= {"commands": routes["native"] + routes["file"], "refused": routes["refused"]}
    return Answer(result, "file", outcome.cursor)


def _try_natively(session: Session, call: Call, cursor: Cursor, *, brief: bool) -> Answer | None:
    if _needs_the_file(session, call, cursor):
        return None
    params = _placed(call, cursor)
    try:
        with uninterrupted(), record_step(session.path, call.name):
            reply = session.plugin.request(call.name, params)
            if reply["result"]["changed"]:
                session.save_native_edit()
    except EditorError as error:
        if error.code != "declined":
            raise
        return None
    if "cursorTick" in reply:
        cursor = Cursor(params["staff"], params["voice"], reply["cursorTick"])
    result = {"success": True, **reply["result"]}
    if not brief:
        result |= run_on_file(session.path, [check_action("syncStateToSelection")], cursor).results[0]
    return Answer(result, "native", cursor)


def _placed(call: Call, cursor: Cursor) -> dict[str, Any]:
    """The plugin has no cursor, so what the call leaves to it is filled in."""
    params = call.params.model_dump(by_alias=True, exclude_none=True)
    place = {"staff": cursor.staff, "voice": 0 if "staff" in params else cursor.voice}
    return place | ({} if "measure" in params else {"startTick": cursor.tick}) | params


def _needs_the_file(session: Session, call: Call, cursor: Cursor) -> bool:
    on_several_staves = call.name == "addDynamic" and cursor.staves > 1
    changes_the_sound = isinstance(call.params, p.AddText) and names_a_technique(call.params.text)
    return on_several_staves or changes_the_sound or session.is_behind or _shows_a_part(session)


def _shows_a_part(session: Session) -> bool:
    """Whether the editor shows a linked part, whose staves are numbered differently."""
    in_file = identity_of(load_file(session.path))["numStaves"]
    return bool(in_file != session.plugin.request("getCapabilities")["score"]["numStaves"])


def _selection(session: Session) -> dict[str, int] | None:
    if _shows_a_part(session):
        cause = "an earlier state of the file; run showMeasure" if session.is_behind else "a part"
        raise UsageError(f"{session.path}: the editor shows {cause}; select in the full score")
    selection: dict[str, int] | None = session.plugin.request("getSelection")["selection"]
    return selection


def _ask_editor(session: Session, action: str, params: dict[str, Any]) -> dict[str, Any]:
    checked = validated(EDITOR_ACTIONS[action], params, action)
    if action in ("showMeasure", "play") and session.is_behind:
        session.check_can_reload()
        with changing(session):
            pass
    if action != "getSelection":
        reply = session.plugin.request(action, checked.model_dump(by_alias=True))
        shown = reply.get("selection") or {}
        if isinstance(checked, _Shown) and not shown.get("startMeasure", 0) <= checked.measure <= shown.get(
            "endMeasure", 0
        ):
            raise EditorError(f"{session.path}: the editor did not select bar {checked.measure}; name it to the person")
        return {"success": True, **reply}
    with reading(session):
        if (selection := _selection(session)) is None:
            return {"success": True, "selection": None, "passage": None}
        score = read_mscz(session.path)
    staves = choose_staves(score, f"{selection['startStaff'] + 1}-{selection['endStaff']}")
    passage = read_passage(score, range(selection["startMeasure"], selection["endMeasure"] + 1), staves)
    return {"success": True, "selection": selection, "passage": passage}
