"""What is installed, and how to get the rest."""

import platform
import tempfile
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scorewright.core.errors import ScorewrightError
from scorewright.core.shell import shell_command
from scorewright.editor.musescore.program import MuseScore
from scorewright.omr.audiveris.locate import (
    HOW_TO_INSTALL,
    NotInstalledError,
    find_audiveris,
    ocr_folder,
    stated_version,
)
from scorewright.pipeline.operations.musescore import musescore_status
from scorewright.pipeline.results import Result
from scorewright.plugin.install import installations

if TYPE_CHECKING:
    from scorewright.editor.actions.trial import Tried

# The libraries that can be installed and still fail to load: module, distribution, purpose.
_LIBRARIES = (
    ("pymupdf", "pymupdf", "reads PDF"),
    ("PIL.Image", "pillow", "reads images"),
    ("pillow_heif", "pillow-heif", "reads HEIC photos"),
    ("cv2", "opencv-python-headless", "cleans pages and finds bars"),
    ("onnxruntime", "onnxruntime", "reads scans"),
    ("verovio", "verovio", "draws previews"),
    ("websockets.sync.client", "websockets", "talks to other projects' plugins"),
    ("psutil", "psutil", "finds MuseScore's windows"),
    ("mcp.server", "mcp", "serves agents"),
)
_ONE_NOTE = """<?xml version="1.0" encoding="UTF-8"?>
<score-partwise version="3.1"><part-list><score-part id="P1"><part-name>Voice</part-name></score-part></part-list>
<part id="P1"><measure number="1"><attributes><divisions>1</divisions></attributes>
<note><pitch><step>A</step><octave>4</octave></pitch><duration>4</duration><type>whole</type></note>
</measure></part></score-partwise>"""


@dataclass(frozen=True)
class Check:
    name: str
    # "absent" is for what nothing needs.
    state: Literal["ok", "absent", "problem"]
    detail: str
    remedy: str | None = None


@dataclass(kw_only=True)
class Diagnosis(Result):
    checks: list[Check]

    def text(self) -> str:
        width = max(len(check.name) for check in self.checks)
        lines = []
        for check in self.checks:
            lines.append(f"{check.state:8} {check.name:{width}}  {check.detail}")
            if check.remedy:
                lines.append(f"{'':8} {'':{width}}  {check.remedy}")
        return "\n".join(lines)


def doctor(*, live: bool = False, musescore: str | None = None, audiveris: str | None = None) -> Diagnosis:
    """Report what is installed and working, with a remedy for what is not.

    Args:
        live: Also try every editor action on a scratch score in MuseScore.
        musescore: Its path or command, if it is not in a usual place.
        audiveris: The same for Audiveris.
    """
    system = f"{metadata.version('scorewright')}, on Python {platform.python_version()}, {platform.system()}"
    checks = [
        Check("scorewright", "ok", system),
        *(_library(*library) for library in _LIBRARIES),
        _text_model(),
        _musescore(musescore),
        _plugin(),
        _audiveris(audiveris),
        *(_live(musescore) if live else ()),
    ]
    return Diagnosis(status="needs_review" if any(c.state == "problem" for c in checks) else "pass", checks=checks)


def _library(module: str, distribution: str, purpose: str) -> Check:
    try:
        import_module(module)
    except (ImportError, OSError) as error:
        cause = " ".join(str(error).split())
        remedy = f"run `python -m pip install --force-reinstall {distribution}`"
        return Check(distribution, "problem", f"{purpose}; cannot be loaded ({cause})", remedy)
    try:
        return Check(distribution, "ok", f"{metadata.version(distribution)}; {purpose}")
    except metadata.PackageNotFoundError:
        # Another distribution supplies the module, as opencv-python does cv2.
        return Check(distribution, "ok", purpose)


def _text_model() -> Check:
    from scorewright.omr.text.model import REMEDY, find_model

    if find_model():
        return Check("rapidocr", "ok", f"{metadata.version('rapidocr')}; its model reads the words of scans")
    return Check("rapidocr", "problem", "its model is missing, so scans cannot be read", REMEDY)


def _musescore(command: str | None) -> Check:
    status = musescore_status(musescore=command)
    without = "`build` writes an MSCZ that is not opened, and nothing can be engraved or played"
    if not status.available or not status.command:
        return Check("MuseScore", "problem", without, status.problem)
    # A Flatpak or a Snap cannot see the system's temporary folder.
    confined = any(Path(word).name == "flatpak" or word.startswith("/snap/") for word in status.command)
    with tempfile.TemporaryDirectory(prefix="scorewright-", dir=Path.home() if confined else None) as scratch:
        source = Path(scratch, "trial.musicxml")
        source.write_text(_ONE_NOTE, encoding="utf-8")
        try:
            MuseScore(tuple(status.command)).convert(source, source.with_suffix(".mscz"))
        except ScorewrightError as error:
            cause = str(error).partition(": ")[2].partition(";")[0]
            said = "".join(f" ({detail})" for detail in error.details[-1:])
            remedy = "start MuseScore once by hand; if this stays, reinstall it or name another in --musescore"
            return Check("MuseScore", "problem", f"on a one-note trial {cause}{said}, so {without}", remedy)
    return Check("MuseScore", "ok", f"{status.version}, {shell_command(*status.command)}; wrote a trial MSCZ")


def _plugin() -> Check:
    remedy = "run `pipeline install-plugin`"
    installed = installations()
    if not installed:
        return Check("plugin", "absent", "optional; only editing in an open MuseScore window needs it", remedy)
    if stale := [installation.folder for installation in installed if not installation.is_current]:
        return Check("plugin", "problem", f"{stale[0]} is of another release, or damaged", remedy)
    return Check("plugin", "ok", ", ".join(installation.folder for installation in installed))


def _live(musescore: str | None) -> list[Check]:
    from scorewright.editor.actions.trial import SCRATCH_SCORE, try_actions
    from scorewright.editor.live.opening import can_be_headless, close_score, open_score
    from scorewright.editor.live.session import session_for
    from scorewright.pipeline.operations.create_score import create_score

    checks = []
    try:
        headless = can_be_headless()
        # A Flatpak or a Snap cannot see the system's temporary folder.
        with tempfile.TemporaryDirectory(prefix="scorewright-", dir=None if headless else Path.home()) as scratch:
            score = Path(scratch, "scorewright-trial.mscz")
            create_score(SCRATCH_SCORE, output_path=score, musescore=musescore)
            open_score(score, headless=headless, musescore=musescore)
            try:
                with session_for(score) as session:
                    checks += [_tried(tried) for tried in try_actions(session)] if session else []
            finally:
                close_score(score, quitting=True)
    except ScorewrightError as error:
        checks.append(Check("live editing", "problem", str(error)))
    return checks


def _tried(tried: "Tried") -> Check:
    if tried.outcome == "failed":
        return Check(tried.action, "problem", tried.cause)
    if tried.action in ("play", "stop"):
        return Check(tried.action, "ok", "sent; a plugin cannot tell whether it sounds")
    return Check(tried.action, "ok", "native" if tried.outcome == "native" else "through the file")


def _audiveris(setting: str | None) -> Check:
    try:
        command = find_audiveris(setting)
        version = stated_version(command)
    except NotInstalledError:
        remedy = f"to try it, {HOW_TO_INSTALL}"
        return Check("Audiveris", "absent", "optional; only --engine audiveris needs it", remedy)
    except ScorewrightError as error:
        return Check("Audiveris", "problem", "--engine audiveris will fail", str(error))
    detail = f"{version or 'did not say its version'}, {shell_command(*command)}"
    if any((folder := ocr_folder(command)).glob("*.traineddata")):
        return Check("Audiveris", "ok", detail)
    remedy = f"for lyrics and part names, install languages from its Tools menu, or put Tesseract's into {folder}"
    return Check("Audiveris", "ok", f"{detail}; no OCR languages were found", remedy)
