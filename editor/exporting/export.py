"""Writing one score in several formats."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.editor.convert import OpenedScore, opening
from scorewright.editor.mscore import MuseScore, Written, check_targets
from scorewright.editor.outputs import BRAILLE_SUFFIX, PAGED_SUFFIXES, content_of

MUSESCORE_SUFFIXES = (".mscz", ".mscx")
_FIRST_VERSION_WITH_BRAILLE = 4


def export_score(
    musescore: MuseScore, source: Path, targets: Sequence[Path], dpi: int | None = None
) -> tuple[list[Written], list[str]]:
    """The files written, and warnings about what MuseScore guessed, dropped or left blank."""
    check_targets(source, targets)
    check_formats(musescore, [target.suffix for target in targets])
    native = next((target for target in targets if target.suffix.lower() in MUSESCORE_SUFFIXES), None)
    with opening(musescore, source, targets[0].parent, native.name if native else "score.mscz") as opened:
        # An import is kept as it was finished, since saving it again would undo some of that.
        kept = [native] if native and opened.is_imported else []
        written = write_files(opened, {opened.path: [target for target in targets if target not in kept]}, dpi)
        for target in kept:
            written.insert(0, Written(target, content_of(opened.path)))
            opened.path.replace(target)
        return written, opened.warnings


def check_formats(musescore: MuseScore, suffixes: Sequence[str]) -> None:
    if BRAILLE_SUFFIX in map(str.lower, suffixes) and musescore.major_version() < _FIRST_VERSION_WITH_BRAILLE:
        raise UsageError(
            f"{musescore.command[0]}: only MuseScore 4 writes Braille; install that, or export MusicXML for a "
            "Braille translator"
        )


def write_files(opened: OpenedScore, targets: Mapping[Path, Sequence[Path]], dpi: int | None) -> list[Written]:
    """From each source its targets, in one run of MuseScore."""
    if not (jobs := [(source, target) for source, own in targets.items() for target in own]):
        return []
    written, complaints = opened.musescore.write_all(jobs, options=["-r", str(dpi)] if dpi else [])
    opened.warnings.extend(complaints)
    opened.warnings.extend(f"{output.path.name} {output.content.doubt}" for output in written if output.content.doubt)
    paths = {output.path for output in written}
    for _, target in jobs:
        if target.suffix.lower() in PAGED_SUFFIXES:
            pages = (target.with_stem(f"{target.stem}-{n}") for n in range(1, len(paths) + 2))
            if (after := next(page for page in pages if page not in paths)).exists():
                opened.warnings.append(f"{after.name} and any later pages are left from an earlier export")
    return written
