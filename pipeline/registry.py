"""Every operation, with its names on the command line and over MCP. Nothing is imported until it is called."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scorewright.pipeline.results import Result

# A parameter of these types is a JSON object, which each face lets its caller give in its own ways.
DOCUMENT_TYPES = (dict[str, Any], dict[str, Any] | None)


@dataclass(frozen=True)
class Operation:
    # None where the operation has no such face.
    command: str | None
    tool: str | None
    # module:function under scorewright.pipeline.operations.
    target: str
    # For the list of commands, which is shown without importing any of them.
    summary: str
    read_only: bool = False
    # It writes, but is no edit: running it twice leaves what running it once does, so a stale result is made again.
    repeatable: bool = False

    def load(self) -> Callable[..., "Result"]:
        module, _, name = self.target.partition(":")
        function: Callable[..., Result] = getattr(import_module(f"scorewright.pipeline.operations.{module}"), name)
        return function


OPERATIONS = (
    Operation("transcribe", None, "transcribe:transcribe", "Turn pages into a score with no agent."),
    Operation("batch", None, "batch:batch", "Transcribe or prepare every score in a folder."),
    Operation("prepare", None, "prepare:prepare", "Clean the pages and find their bars."),
    Operation(
        None,
        "score_transcribe",
        "transcribe:score_transcribe",
        "Prepare the pages, or also read them.",
        repeatable=True,
    ),
    Operation("draft", "score_draft", "draft:draft", "Have the pages read into a draft plan.", repeatable=True),
    Operation(None, "omr_run", "draft:omr_run", "Have Audiveris draft the plan.", repeatable=True),
    Operation("review-create", "review_create", "review:review_create", "Picture a plan's doubtful bars.", True),
    Operation("review-apply", "review_apply", "review_apply:review_apply", "Accept or replace doubtful bars."),
    Operation("view", "score_view", "view:view", "Picture pages, systems or bars.", read_only=True),
    Operation("correct", "score_correct", "correct:correct", "Correct the layout that was found."),
    Operation("patch", "score_apply_patch", "patch:patch", "Write the header or some bars of a plan."),
    Operation("inspect", "score_inspect", "inspect:inspect", "Read a plan back.", read_only=True),
    Operation("validate", "score_validate", "validate:validate", "List a plan's problems.", read_only=True),
    Operation("verify", "score_verify", "verify:verify", "Check a plan against the ink of its pages.", repeatable=True),
    Operation(
        "review", "score_review", "review_page:review", "Write a page that shows source and result.", repeatable=True
    ),
    Operation("build", "score_compile", "build:build", "Make MSCZ or MusicXML from a plan.", repeatable=True),
    Operation("finalize", "score_finalize", "build:finalize", "Build a finished plan into a folder.", repeatable=True),
    Operation("preview", "score_preview", "preview:preview", "Picture a page of a built score.", read_only=True),
    Operation(
        "import", "score_import", "import_score:import_score", "Make a plan from MusicXML or MSCZ.", repeatable=True
    ),
    Operation(
        "create-score", "musescore_create_score", "create_score:create_score", "Make an empty score.", repeatable=True
    ),
    Operation("read", "read_passage", "passages:read_passage", "Read bars of an MSCZ as a passage.", read_only=True),
    Operation("write", "write_passage", "passages:write_passage", "Write a passage into an MSCZ."),
    Operation("edit", None, "edit:edit", "Change an MSCZ's bars, signs, parts, titles or page."),
    Operation(None, "score_edit", "edit:score_edit", "Change an MSCZ's bars, signs, parts, titles or page."),
    Operation("transpose", None, "edit:transpose", "Transpose an MSCZ."),
    Operation("undo", "undo", "history:undo", "Take back our last edit of a score."),
    Operation("redo", None, "history:redo", "Make an undone edit again."),
    Operation("history", "score_history", "history:history", "List edits; mark, compare and restore states."),
    Operation("open-score", "musescore_open", "live:open_score", "Open a score in MuseScore and bind it."),
    Operation("bind-score", "musescore_bind_score", "live:bind_score", "Bind a score that is open already."),
    Operation("editor-connect", "musescore_connect", "live:editor_connect", "Wait for MuseScore's plugin.", True),
    Operation("editor-status", "musescore_websocket_status", "live:editor_status", "Report the open editor.", True),
    Operation("editor-command", "musescore_websocket_command", "live:editor_command", "Send the editor one action."),
    Operation("close-score", "musescore_close", "live:close_score", "Save and close a bound score."),
    Operation("execute-plan", "musescore_execute_plan", "execute_plan:execute_plan", "Run a plan of editor actions."),
    Operation("overview", "score_overview", "overview:overview", "Show a score on one page.", read_only=True),
    Operation("diff", "score_diff", "diff:diff", "List how two scores differ as music.", read_only=True),
    Operation("export", "score_export", "export:export", "Export scores or their parts.", repeatable=True),
    Operation("practice", None, "export:practice", "Make a practice track for each part."),
    Operation("listen", "score_listen", "listen:listen", "Render a score and report its levels.", repeatable=True),
    Operation("play", None, "listen:play", "Play a score through the system's player."),
    Operation("stop", None, "listen:stop", "Stop playing."),
    Operation("instruments", "score_instruments", "instruments:instruments", "Look up instruments.", read_only=True),
    Operation("instrument-audit", "score_instrument_audit", "audit:instrument_audit", "Check a score's sounds.", True),
    Operation(
        "convert",
        "musescore_convert",
        "musescore:musescore_convert",
        "Convert a score with MuseScore.",
        repeatable=True,
    ),
    Operation(None, "musescore_status", "musescore:musescore_status", "Say which MuseScore is used.", read_only=True),
    Operation("doctor", "scorewright_doctor", "doctor:doctor", "Report what is installed.", read_only=True),
    Operation("guide", "score_guide", "guide:guide", "Print the workflow, the language or the schema.", read_only=True),
    Operation("install-plugin", None, "live:install_plugin", "Install the MuseScore plugin, or restore."),
    Operation("install-skill", None, "setup:install_skill", "Install the agent skill."),
    Operation("mcp-config", None, "setup:mcp_config", "Print the MCP client configuration."),
)
