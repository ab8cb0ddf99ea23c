"""Every action on a scratch score in a real editor, each judged by what the editor itself then saves."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from scorewright.core.comparing.diff import describe_differences, diff_scores
from scorewright.core.errors import ScorewrightError
from scorewright.editor.actions.cursor import Cursor
from scorewright.editor.actions.in_editor import EDITOR_ACTIONS, run_command
from scorewright.editor.actions.run import run_on_file
from scorewright.editor.actions.table import check_action
from scorewright.editor.live.errors import EditorError
from scorewright.editor.live.session import Session
from scorewright.editor.mscx.document import read_mscz

# What the steps are written for.
SCRATCH_SCORE = {
    "title": "Scorewright trial",
    "measures": 6,
    "parts": [{"name": name, "instrument_id": name.lower()} for name in ("Flute", "Violin", "Drumset")],
}
_QUARTER = {"duration": {"numerator": 1, "denominator": 4}}
_TRIPLET = _QUARTER | {"ratio": {"numerator": 3, "denominator": 2}}
_PAGE = {"widthMm": 200.0, "heightMm": 280.0, "leftMm": 12.0, "rightMm": 12.0, "topMm": 14.0, "bottomMm": 14.0}


def _at(tick: int, staff: int = 0) -> dict[str, int]:
    return {"staff": staff, "startTick": tick}


STEPS: tuple[tuple[str, dict[str, Any]], ...] = (
    *((name, {}) for name in ("ping", "getCapabilities", "getScoreIdentity", "getMidiChannels", "getPageLayout")),
    ("getDrumset", {"staff": 2}),
    ("addNote", _at(0) | _QUARTER | {"pitch": 72}),
    ("addChord", _QUARTER | {"pitches": [66, 74], "tpcs": [8, 16]}),
    ("addLyrics", _at(0) | {"lyrics": ["Tri-", "al"]}),
    ("addDynamic", _at(0) | {"type": "mp"}),
    ("addStaffText", _at(0) | {"text": "<soft> & slow"}),
    ("addTechniqueText", _at(0, 1) | {"text": "sul G"}),
    ("addRehearsalMark", {"measure": 2, "text": "A"}),
    ("setTempo", {"measure": 2, "bpm": 84.0, "text": "Andante"}),
    ("appendMeasure", {"count": 2}),
    ("addRest", _at(0, 1) | _QUARTER),
    ("addPercussionNote", _at(0, 2) | _QUARTER | {"pitches": [38]}),
    ("addTuplet", _at(960, 1) | _TRIPLET),
    ("addTupletRun", _at(960) | _TRIPLET | {"pitches": [76, 76, 78]}),
    ("addTie", _at(960)),
    ("addSlur", _at(0) | {"ticks": 480}),
    ("addHairpin", _at(0) | {"type": "cresc", "ticks": 480}),
    ("addGraceNote", _at(0) | {"pitch": 74, "type": "acciaccatura"}),
    ("addGraceNotes", _at(480) | {"type": "grace16", "notes": [{"pitch": 76}, {"pitch": 77}]}),
    ("addGraceSlur", _at(480)),
    ("addArticulation", _at(0) | {"type": "staccato"}),
    ("addOrnament", _at(0) | {"type": "trill"}),
    ("addTremolo", _at(480) | {"type": "r16"}),
    ("addArpeggio", _at(480)),
    ("addFermata", _at(480)),
    ("setAccidental", _at(0) | {"pitch": 72, "type": "natural"}),
    ("setNoteHead", _at(0) | {"pitch": 72, "type": "diamond"}),
    ("addChordSymbol", _at(0) | {"text": "Am7"}),
    ("addClef", {"staff": 1, "measure": 3, "type": "alto"}),
    ("setKeySignature", {"measure": 3, "fifths": 2}),
    ("addKeySignature", {"measure": 4, "key": "F"}),
    ("setBarline", {"measure": 2, "type": "double"}),
    ("setTimeSignature", {"measure": 5, "numerator": 3, "denominator": 4}),
    ("insertMeasure", {"measure": 3}),
    ("setLayoutBreak", {"measure": 2, "type": "line"}),
    ("setPageLayout", _PAGE),
    ("transposeChromatic", {"staff": 0, "startMeasure": 1, "endMeasure": 1, "semitones": 2}),
    ("transposeDiatonic", {"staff": 0, "startMeasure": 1, "endMeasure": 1, "steps": -1}),
    ("transposeToKey", {"startMeasure": 1, "key": "G"}),
    ("deleteNotation", _at(0) | {"kind": "dynamic"}),
    ("addInstrument", {"instrumentId": "oboe"}),
    ("setPartInstrument", {"part": 0, "instrumentId": "recorder"}),
    ("setInstrumentSound", {"staff": 1, "instrumentId": "viola"}),
    ("setStaffVisible", {"staff": 2, "visible": False}),
    ("setStaffMute", {"staff": 1, "mute": True}),
    ("processSequence", {"sequence": [{"action": "addNote", "params": _at(1920) | _QUARTER | {"pitch": 79}}]}),
    ("undo", {}),
    ("goToMeasure", {"measure": 1, "staff": 0}),
    *((name, {}) for name in ("nextElement", "prevElement", "nextStaff", "prevStaff", "goToFinalMeasure")),
    ("goToStaff", {"staff": 1}),
    *((name, {}) for name in ("selectCurrentMeasure", "goToBeginningOfScore", "getCursorInfo", "getScore")),
    ("getNotations", {}),
    ("selectCustomRange", {"startTick": 0, "endTick": 1920, "startStaff": 0, "endStaff": 1}),
    ("deleteSelection", {}),
    ("showMeasure", {"measure": 2}),
    *((name, {}) for name in ("getSelection", "syncStateToSelection", "play", "stop", "save")),
)


@dataclass(frozen=True)
class Tried:
    action: str
    outcome: Literal["native", "file", "failed"]
    cause: str = ""


def try_actions(session: Session) -> Iterator[Tried]:
    """Stops early if the editor does not answer."""
    for action, params in STEPS:
        try:
            yield _try(session, action, params)
        except ScorewrightError as error:
            yield Tried(action, "failed", str(error).removeprefix(f"{session.path}: "))
            if isinstance(error, EditorError) and error.code in ("timeout", "closed", "busy"):
                return


def _try(session: Session, action: str, params: dict[str, Any]) -> Tried:
    if action in EDITOR_ACTIONS or not (call := check_action(action, params)).edits:
        return Tried(action, run_command(session, action, params).route)
    twin, saved = (session.path.with_stem(f"{session.path.stem}-{name}") for name in ("twin", "saved"))
    shutil.copy(session.path, twin)
    run_on_file(twin, [call], Cursor.from_wire(session.binding.cursor), brief=True)
    before = session.binding.editor_digest
    route = run_command(session, action, params).route
    if session.binding.editor_digest == before:
        return Tried(action, "failed", "the editor saves the score as it was before")
    saved.write_bytes(session.as_the_editor_saves_it())
    if differences := diff_scores(read_mscz(twin), read_mscz(saved)):
        return Tried(action, "failed", f"the editor's score is not as meant: {describe_differences(differences)[0]}")
    return Tried(action, route)
