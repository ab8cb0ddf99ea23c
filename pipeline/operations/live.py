"""A running MuseScore: opening and binding scores, sending it actions, and installing the plugin."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.editor.actions.identity import identity_of
from scorewright.editor.actions.in_editor import run_command, working_actions
from scorewright.editor.live import opening
from scorewright.editor.live.bindings import all_bindings, binding_of
from scorewright.editor.live.client import Client, connected
from scorewright.editor.live.errors import NoEditorError
from scorewright.editor.live.finding import is_ours, likeliest_url, open_bindings, unbound_url, window_at
from scorewright.editor.live.session import session_for
from scorewright.editor.live.window import capabilities_of
from scorewright.editor.mscx.file import load_file
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.outputs import installing
from scorewright.pipeline.results import Result, Status
from scorewright.plugin.install import installations, planned_installation

CONNECT_WAIT_S = 20


@dataclass(kw_only=True)
class EditorStatus(Result):
    status: Status = "connected"
    url: str
    # "scorewright", or "other" for another project's.
    plugin: str = "scorewright"
    wire: str = "action"
    musescore_version: str | None = None
    # The score in front, as the editor describes it.
    open_score: dict[str, Any] | None = None
    bound_scores: list[str] = field(default_factory=list)
    # By route: native, file and refused. For another project's plugin, what it declares.
    commands: dict[str, list[str]] = field(default_factory=dict)
    mismatches: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def failure(self) -> ScorewrightError | None:
        details = [f"{name}: expected {m['expected']!r}, found {m['actual']!r}" for name, m in self.mismatches.items()]
        return (
            UsageError("the score is not the target, so it was not bound; name another", details) if details else None
        )

    def text(self) -> str:
        if self.mismatches:
            return self.status
        program = f"MuseScore {self.musescore_version}" if self.musescore_version else f"a plugin ({self.wire} format)"
        lines = [f"{self.status}: {program} at {self.url}"]
        lines += [f"in front: {self.open_score.get('scoreName')}"] if self.open_score else []
        lines += [f"bound: {score}" for score in self.bound_scores]
        return "\n".join(lines + [f"{route}: {', '.join(names)}" for route, names in self.commands.items() if names])


def open_score(input_path: Path, *, headless: bool = False, musescore: str | None = None) -> EditorStatus:
    """Open a score in MuseScore and bind it: every edit then shows there, and keeps a person's unsaved work.

    Args:
        input_path: An .mscz or .mscx file.
        headless: With no window; Linux only.
        musescore: Its path or command.
    """
    return _status(opening.open_score(input_path, headless=headless, musescore=musescore).url, listing=False)


def bind_score(
    input_path: Path, *, target: dict[str, Any] | None = None, url: str | None = None, musescore: str | None = None
) -> EditorStatus:
    """Bind the score that a person has in front in MuseScore, which saves it. With no editor running, open it.

    Args:
        input_path: Its file.
        target: From create-score; it must match.
        url: The editor's address.
        musescore: Its path or command.
    """
    if mismatches := _mismatches(input_path, target or {}):
        old = binding_of(input_path)
        return EditorStatus(status="wrong_target", url=url or (old.url if old else ""), mismatches=mismatches)
    try:
        binding = opening.bind_score(input_path, url)
    except NoEditorError:
        if url:
            raise
        binding = opening.open_score(input_path, musescore=musescore)
    status = _status(binding.url, listing=False)
    status.status = "bound"
    return status


def editor_connect(*, url: str | None = None) -> EditorStatus:
    """Wait up to 20 s for a person to start MuseScore's plugin, then report as editor-status does.

    Args:
        url: The editor's address.
    """
    if status := opening.within(CONNECT_WAIT_S, lambda: editor_status(url=url)):
        return status
    remedy = (
        f"open a score in MuseScore; {opening.START_PLUGIN}" if installations() else "run `pipeline install-plugin`"
    )
    raise NoEditorError(f"no editor has answered{f' at {url}' if url else ''}; {remedy}")


def editor_status(*, url: str | None = None) -> EditorStatus:
    """Report the running MuseScore's version and score, and which actions work there.

    Args:
        url: The editor's address.
    """
    return _status(url or likeliest_url(), listing=True)


@dataclass(kw_only=True)
class Closed(Result):
    score: Path
    closed: bool = True
    # Whether the editor saved: the file holds what it showed.
    saved: bool
    message: str

    def text(self) -> str:
        return f"{self.score}: {self.message}"


def close_score(input_path: Path) -> Closed:
    """Save and close a bound score, and end its editor if that is headless.

    Args:
        input_path: Its file.
    """
    closing = opening.close_score(input_path)
    messages = {
        "saved": "saved and closed",
        "newer": "closed without saving; the editor had no edits, and the file keeps another program's change",
        "gone": "unbound without saving; the editor no longer had it, or did not answer",
    }
    return Closed(status="pass", score=input_path, saved=closing == "saved", message=messages[closing])


@dataclass(kw_only=True)
class Answered(Result):
    status: Status = "executed"
    # "native", "file", or "plugin" for what was passed on as it is.
    route: str
    result: Any

    def text(self) -> str:
        return self.as_json()


def editor_command(
    action: str, params: dict[str, Any] | None = None, *, input_path: Path | None = None, url: str | None = None
) -> Answered:
    """Send one action to the open score; an edit is saved, and is one undo step. Other projects' plugins work too.

    Args:
        action: Any of execute-plan's; or getSelection (the person's, as a passage), showMeasure, play or stop.
        params: As in execute-plan. showMeasure takes {measure, staff}.
        input_path: Which score, if several are bound.
        url: The editor's address.
    """
    if input_path and url:
        raise UsageError("give input_path or url, not both")
    if (path := input_path or _only_bound_score(url)) is None:
        return _pass_on(action, params or {}, url or unbound_url())
    with session_for(path) as session:
        if session is None:
            raise NoEditorError(f"{path}: its editor is closed, or it was never bound; run open-score")
        answer = run_command(session, action, params or {})
    return Answered(route=answer.route, result=answer.result)


@dataclass(kw_only=True)
class PluginInstalled(Result):
    folder: Path
    next: str
    # Where replaced files are kept.
    notes: list[str]

    def text(self) -> str:
        return "\n".join([f"{self.folder}: {self.next}", *self.notes])


def install_plugin(
    *,
    restore: bool = False,
    folder: Path | None = None,
    force: bool = False,
    musescore: str | None = None,
) -> PluginInstalled:
    """Install the plugin that live editing needs, keeping a backup of what it replaces.

    Args:
        restore: Undo the last install.
        folder: MuseScore's plugins folder, if you have moved it.
        force: Replace a file that is not ours; the old one is kept.
        musescore: Its path or command, if it is not in a usual place.
    """
    major = find_musescore(musescore).major_version()
    if restore:
        place, is_back, kept = installing.restore_plugin(major, force=force)
        done = f"{'the earlier copy is back' if is_back else 'removed'}; restart MuseScore"
    else:
        place, kept = installing.install_plugin(major, folder, force=force)
        done = "installed; restart MuseScore, and it starts by itself"
        if not planned_installation(major).autostart(enabled=True):
            done = "installed; restart MuseScore, enable Scorewright under Home > Plugins, and run this again"
    return PluginInstalled(folder=place, next=done, notes=[f"the old folder is kept as {kept}"] if kept else [])


def _mismatches(path: Path, target: dict[str, Any]) -> dict[str, dict[str, Any]]:
    identity = identity_of(load_file(path))
    # The whole result of create-score may be given.
    wanted = inner if isinstance(inner := target.get("target"), dict) else target
    if unknown := wanted.keys() - identity.keys():
        raise UsageError(f"a target has no {min(unknown)[:40]!r}; give the one that create-score returned")
    return {
        name: {"expected": value, "actual": identity[name]} for name, value in wanted.items() if value != identity[name]
    }


def _only_bound_score(url: str | None) -> Path | None:
    bound = [binding for binding in all_bindings() if url in (None, binding.url)]
    # A single one is kept even if its editor has closed, so that the action never goes to some other editor.
    if len(bound) > 1:
        bound = open_bindings(url) or bound[:1]
    if len(bound) > 1:
        raise UsageError("several scores are bound; name one in input_path", [binding.score for binding in bound])
    return bound[0].path if bound else None


def _pass_on(action: str, params: dict[str, Any], url: str) -> Answered:
    if not is_ours(url):
        with connected(url) as client:
            return Answered(route="plugin", result=client.request(action, params))
    if action != "ping":
        raise UsageError(f"{url}: no score is bound there, so nothing was sent; run bind-score with its file")
    capabilities_of(window_at(url))
    return Answered(route="plugin", result="pong")


def _status(url: str, *, listing: bool) -> EditorStatus:
    if not is_ours(url):
        with connected(url) as client:
            return _status_of_other(client)
    capabilities = capabilities_of(window_at(url))
    status = EditorStatus(url=url, musescore_version=capabilities["museScoreVersion"], open_score=capabilities["score"])
    status.bound_scores = [binding.score for binding in all_bindings()]
    if listing:
        status.commands = working_actions(capabilities)
    return status


def _status_of_other(client: "Client") -> EditorStatus:

    declared = client.ask("getCapabilities")
    names = {"declared": "commands", "refused": "reserved_commands"}
    commands = {ours: [*map(str, declared[key])] for ours, key in names.items() if isinstance(declared.get(key), list)}
    score = client.ask("getScoreIdentity") or None
    return EditorStatus(url=client.url, plugin="other", wire=client.wire, open_score=score, commands=commands)
