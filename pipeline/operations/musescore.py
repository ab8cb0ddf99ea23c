"""Reporting which MuseScore is used, and converting one file with it."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import MissingProgramError, ProgramError
from scorewright.core.shell import shell_command
from scorewright.editor.musescore.locate import find_musescore
from scorewright.editor.musescore.program import check_targets
from scorewright.editor.outputs.exporting.export import ExportOrder, export_score
from scorewright.pipeline.results import Result

OLDEST_MAJOR_VERSION = 3


@dataclass(kw_only=True)
class MuseScoreStatus(Result):
    available: bool
    command: list[str] | None = None
    version: str | None = None
    # The cause and the remedy, when it is not available.
    problem: str | None = None

    def text(self) -> str:
        return self.problem or f"MuseScore {self.version}: {shell_command(*(self.command or ()))}"


def musescore_status(*, musescore: str | None = None) -> MuseScoreStatus:
    """Say which MuseScore will be used, or how to get one.

    Args:
        musescore: Its path or command, if it is not in a usual place.
    """
    result = MuseScoreStatus(available=True)
    try:
        found = find_musescore(musescore)
        result.command = list(found.command)
        result.version = found.version()
        if int(result.version.partition(".")[0]) < OLDEST_MAJOR_VERSION:
            raise ProgramError(f"{found.command[0]}: is MuseScore {result.version}; install MuseScore 3 or 4")
    except (MissingProgramError, ProgramError) as error:
        result.status, result.available = "needs_review", False
        result.problem = " ".join([str(error), *(f"({detail})" for detail in error.details[-1:])])
    return result


@dataclass(kw_only=True)
class Converted(Result):
    files: list[Path]
    warnings: list[str]
    # Where replaced files are kept.
    notes: list[str]

    def text(self) -> str:
        return "\n".join([*map(str, self.files), *self.notes, *(f"warning: {warning}" for warning in self.warnings)])


def musescore_convert(
    input_path: Path, *, output_path: Path, force: bool = False, musescore: str | None = None
) -> Converted:
    """Convert a score with MuseScore.

    Args:
        input_path: MSCZ, MusicXML, MIDI or Guitar Pro.
        output_path: By suffix: mscz, musicxml, mxl, pdf, mid, mp3, wav; png and svg give a file a page.
        force: Replace a file that is not ours; the old one is kept.
        musescore: Its path or command, if it is not in a usual place.
    """
    program = find_musescore(musescore)
    check_targets(input_path, [output_path])
    order = ExportOrder([input_path], output_path.parent, [output_path.suffix], output_path.stem, force=force)
    order.check(program)
    delivery = export_score(program, input_path, order)
    return Converted(
        status="needs_review" if delivery.warnings else "pass",
        files=[output.path for output in delivery.files],
        warnings=delivery.warnings,
        notes=delivery.notes,
    )
