"""Writing one score in several formats."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.editor.edits.gate import Output, claim_all, publish
from scorewright.editor.musescore.contents import BRAILLE_SUFFIX, PAGED_SUFFIXES, content_of
from scorewright.editor.musescore.program import Draft, MuseScore, Written, check_targets, page_name
from scorewright.editor.outputs.convert import OpenedScore, opening

MUSESCORE_SUFFIXES = (".mscz", ".mscx")
_FIRST_VERSION_WITH_BRAILLE = 4


@dataclass(frozen=True)
class Delivery:
    files: list[Written]
    # What MuseScore guessed, dropped or left blank.
    warnings: list[str]
    # Where replaced files are kept.
    notes: list[str]


@dataclass(frozen=True)
class Replacing:
    """What an export may replace."""

    force: bool = False
    inputs: tuple[Path, ...] = ()

    def check(self, targets: Sequence[Path]) -> None:
        """Claim the targets before the long work.

        The number of pages is not known, so any file that may be a page counts.
        """
        claim_all((path for target in targets for path in _places(target)), force=self.force, inputs=self.inputs)

    def deliver(self, drafts: Sequence[Draft], warnings: list[str]) -> Delivery:
        """Move all the files into place, or none."""
        moves = [(draft.file, Output(draft.written.path, self.force, self.inputs)) for draft in drafts]
        publish(moves)
        return Delivery([draft.written for draft in drafts], warnings, [note for _, to in moves for note in to.notes])


def export_score(
    musescore: MuseScore, source: Path, targets: Sequence[Path], replacing: Replacing, dpi: int | None = None
) -> Delivery:
    check_targets(source, targets)
    replacing.check(targets)
    check_formats(musescore, [target.suffix for target in targets])
    native = next((target for target in targets if target.suffix.lower() in MUSESCORE_SUFFIXES), None)
    with opening(musescore, source, targets[0].parent, native.name if native else "score.mscz") as opened:
        if native is None or not opened.is_imported:
            return write_files(opened, {opened.path: targets}, replacing, dpi)
        # An import is kept as it was finished, since saving it again would undo some of that.
        finished = Draft(opened.path, Written(native, content_of(opened.path)))
        others = [target for target in targets if target != native]
        return write_files(opened, {opened.path: others}, replacing, dpi, [finished])


def check_formats(musescore: MuseScore, suffixes: Sequence[str]) -> None:
    if BRAILLE_SUFFIX in map(str.lower, suffixes) and musescore.major_version() < _FIRST_VERSION_WITH_BRAILLE:
        raise UsageError(
            f"{musescore.command[0]}: only MuseScore 4 writes Braille; install that, or export MusicXML for a "
            "Braille translator"
        )


def write_files(
    opened: OpenedScore,
    targets: Mapping[Path, Sequence[Path]],
    replacing: Replacing,
    dpi: int | None,
    finished: Sequence[Draft] = (),
) -> Delivery:
    """Write each source's targets in one run of MuseScore, and deliver them together with `finished`."""
    if not (jobs := [(source, target) for source, own in targets.items() for target in own]):
        return replacing.deliver(finished, opened.warnings)
    with opened.musescore.drafting(jobs, options=["-r", str(dpi)] if dpi else []) as (drafts, complaints):
        written = [draft.written for draft in drafts]
        warnings = [*opened.warnings, *complaints]
        warnings += [f"{output.path.name} {output.content.doubt}" for output in written if output.content.doubt]
        warnings += _pages_left_over([target for _, target in jobs], {output.path for output in written})
        return replacing.deliver([*finished, *drafts], warnings)


def _pages_left_over(targets: Sequence[Path], written: set[Path]) -> Iterator[str]:
    for target in targets:
        if target.suffix.lower() in PAGED_SUFFIXES:
            pages = (page_name(target, number) for number in range(1, len(written) + 2))
            if (after := next(page for page in pages if page not in written)).exists():
                yield f"{after.name} and any later pages are left from an earlier export"


def _places(target: Path) -> list[Path]:
    if target.suffix.lower() not in PAGED_SUFFIXES:
        return [target]
    # Four figures are rather a year than a page.
    is_page = re.compile(rf"{re.escape(target.stem)}-([1-9]\d{{0,2}}){re.escape(target.suffix)}", re.IGNORECASE)
    numbers = {int(found[1]) for file in target.parent.iterdir() if (found := is_page.fullmatch(file.name))}
    return [page_name(target, number) for number in sorted(numbers)]
