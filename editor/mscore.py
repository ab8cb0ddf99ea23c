"""MuseScore's command line. It exits 0 on broken input, so nothing that it writes is believed unopened."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.archive import is_archive, read_archive, read_score_xml
from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.files import move_over, scratch_folder
from scorewright.core.process import Finished, ProgramTimeoutError, run_program
from scorewright.core.programs import stated_seconds
from scorewright.editor.mscz import format_version
from scorewright.editor.outputs import (
    AUDIO_SUFFIXES,
    OUTPUT_SUFFIXES,
    PAGED_SUFFIXES,
    Content,
    FaultyOutputError,
    content_of,
)

TIMEOUT_VARIABLE = "SCOREWRIGHT_MUSESCORE_TIMEOUT"
# Room for a first start of MuseScore 4, then ten times what a busy two-core machine takes for a megabyte of XML.
BASE_TIMEOUT_S = 90
TIMEOUT_S_PER_MB = 60
AUDIO_TIMEOUT_FACTOR = 10

# A part with no <score-instrument> is valid, although MuseScore calls it an error.
_BROKEN_INPUT = re.compile(
    r"not a valid MusicXML file|Error at line(?!.*no instrument found)|Fatal error|Cannot read file"
)
# What every headless run prints.
_NOISE = re.compile(
    r"^\s*$|XDG_RUNTIME_DIR|^convert |^\s*to <|^\.\.\. (success|failed)|ALSA|[Jj]ack|propagateSizeHints"
    r"|^Loading soundfont|^SoundFont\(|^QMutex"
)
_MAX_DETAILS = 8


@dataclass(frozen=True)
class Written:
    path: Path
    content: Content


@dataclass(frozen=True)
class Draft:
    """A finished and checked file that does not have its name yet."""

    file: Path
    written: Written


@dataclass(frozen=True)
class MuseScore:
    """`convert` and `write_all` are for our own scratch files. A user's output is drafted, and goes to the gate."""

    # The program and any arguments that come before ours.
    command: tuple[str, ...]

    def version(self) -> str:
        """Such as "3.2.3". Starts the program, so it also shows that it runs."""
        finished = self._run(["--version"], _timeout(0, []))
        found = re.search(r"(?i)m(?:use)?score\S*\s+(?:studio\s+)?(\d+(?:\.\d+)+)", finished.stdout + finished.stderr)
        if finished.exit_code or not found:
            cause = finished.ending if finished.exit_code else "did not give a MuseScore version"
            raise ProgramError(f"{self.command[0]}: {cause}; check that it is MuseScore 3 or 4", _details(finished))
        return found[1]

    def major_version(self) -> int:
        return int(self.version().partition(".")[0])

    def convert(self, source: Path, target: Path, *, strict: bool = True) -> list[Path]:
        return self.convert_many(source, [target], strict=strict)

    def convert_many(self, source: Path, targets: Sequence[Path], *, strict: bool = True) -> list[Path]:
        """Write every target in one run, or change none, and return the files written.

        PNG and SVG give one file a page: `x-1.png`, `x-2.png`. Unless `strict` is off, MusicXML that MuseScore
        complains of is a failure, since it imports such a file with guesses.
        """
        return self.convert_noting(source, targets, strict=strict)[0]

    def convert_noting(
        self, source: Path, targets: Sequence[Path], *, strict: bool = False
    ) -> tuple[list[Path], list[str]]:
        """As `convert_many`, and also return MuseScore's complaints about the source."""
        check_targets(source, targets)
        written, complaints = self.write_all([(source, target) for target in targets], strict=strict)
        return [output.path for output in written], complaints

    def write_all(
        self, jobs: Sequence[tuple[Path, Path]], *, strict: bool = False, options: Sequence[str | Path] = ()
    ) -> tuple[list[Written], list[str]]:
        """Each source to its target, which the caller has checked: all in one run, or none."""
        with self.drafting(jobs, strict=strict, options=options) as (drafts, complaints):
            for draft in drafts:
                move_over(draft.file, draft.written.path)
        return [draft.written for draft in drafts], complaints

    @contextmanager
    def drafting(
        self, jobs: Sequence[tuple[Path, Path]], *, strict: bool = False, options: Sequence[str | Path] = ()
    ) -> Iterator[tuple[list[Draft], list[str]]]:
        """Yield the files for these targets, which share a folder, and MuseScore's complaints. No target is touched."""
        source, first_target = jobs[0]
        size = max(map(_unpacked_size, {source for source, _ in jobs}))
        timeout = _timeout(size, [target for _, target in jobs])
        # Beside the target, because a Flatpak or Snap cannot see our /tmp, and so that moving is a rename.
        with scratch_folder(first_target.parent) as scratch:
            drafts = [(job[0], Path(scratch, str(n), _draft_name(job[1]))) for n, job in enumerate(jobs)]
            for _, draft in drafts:
                draft.parent.mkdir()
            finished = self._run_job(drafts, options, scratch, timeout)
            complaints = [line.strip() for line in finished.stderr.splitlines() if _BROKEN_INPUT.search(line)]
            if finished.exit_code:
                raise ProgramError(f"{source}: MuseScore {finished.ending}; {_remedy(source)}", _details(finished))
            if complaints and strict:
                raise ProgramError(
                    f"{source}: MuseScore found it faulty and would have guessed; mend what it names",
                    _details(finished),
                )
            pairs = zip(drafts, jobs, strict=True)
            yield [made for (_, draft), (_, target) in pairs for made in _verified(draft, target, finished)], complaints

    def _run_job(
        self, drafts: list[tuple[Path, Path]], options: Sequence[str | Path], scratch: Path, timeout: float
    ) -> Finished:
        source, first_draft = drafts[0]
        arguments: list[str | Path] = ["-o", first_draft, *options, source.absolute()]
        if len(drafts) > 1:
            # One entry a target: early MuseScore 4 takes no list in "out".
            job = scratch / "job.json"
            job.write_text(json.dumps([{"in": str(path.absolute()), "out": str(draft)} for path, draft in drafts]))
            arguments = ["-j", job, *options]
        try:
            return self._run(arguments, timeout)
        except ProgramTimeoutError:
            raise ProgramError(
                f"{source}: MuseScore did not finish within {timeout:g} s and was ended; "
                f"try again, or allow more seconds in {TIMEOUT_VARIABLE}"
            ) from None

    def _run(self, arguments: Sequence[str | Path], timeout: float) -> Finished:
        headless = {"QT_QPA_PLATFORM": "offscreen", "MU_QT_QPA_PLATFORM": "offscreen"}
        environment = headless if sys.platform not in ("darwin", "win32") else {}
        return run_program([*self.command, *arguments], timeout=timeout, environment=environment)


def check_targets(source: Path, targets: Sequence[Path]) -> None:
    if not targets:
        raise UsageError(f"{source}: no output was named; give one such as score.mscz")
    for target in targets:
        if target.suffix.lower() not in OUTPUT_SUFFIXES:
            raise UsageError(f"{target}: MuseScore cannot write this; end the name in {', '.join(OUTPUT_SUFFIXES)}")
        if target.is_dir():
            raise UsageError(f"{target}: is a folder; name a file")
        if target.exists() and source.exists() and target.samefile(source):
            raise UsageError(f"{target}: is the input too; name another output")
        prepare_folder(target.parent)


def prepare_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"{folder}: the folder cannot be made ({error.strerror}); name another") from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"{folder}: the folder is read-only; name another")


def page_name(target: Path, number: int) -> Path:
    return target.with_stem(f"{target.stem}-{number}")


def _draft_name(target: Path) -> str:
    # An MSCZ names its inner file after itself, and MuseScore knows suffixes in lower case only, and not .midi.
    return (target.stem.lstrip(".") or "score") + target.suffix.lower().replace(".midi", ".mid")


def _timeout(size: int, targets: Sequence[Path]) -> float:
    if stated := stated_seconds(TIMEOUT_VARIABLE):
        return stated
    work = sum(AUDIO_TIMEOUT_FACTOR if target.suffix.lower() in AUDIO_SUFFIXES else 1 for target in targets)
    return round((BASE_TIMEOUT_S + TIMEOUT_S_PER_MB * size / 1e6) * max(1, work))


def _verified(draft: Path, target: Path, finished: Finished) -> list[Draft]:
    """Each file that MuseScore wrote for `draft`, with the name it is to have."""
    moves = [(draft, target)] if draft.exists() else []
    if draft.suffix in PAGED_SUFFIXES and not moves:
        # MuseScore 3 pads page numbers to one width; ours are the same whatever the version and length.
        pages = sorted(draft.parent.glob(f"*{draft.suffix}"), key=lambda page: (len(page.name), page.name))
        moves = [(page, page_name(target, n)) for n, page in enumerate(pages, 1)]
    if not moves:
        raise ProgramError(f"{target}: MuseScore wrote nothing; run `pipeline doctor`", _details(finished))
    verified = []
    for written, final in moves:
        try:
            verified.append(Draft(written, Written(final, content_of(written))))
        except FaultyOutputError as fault:
            raise ProgramError(f"{final}: what MuseScore wrote {fault}; check the input", _details(finished)) from None
    return verified


def _unpacked_size(source: Path) -> int:
    return sum(map(len, read_archive(source).values())) if is_archive(source) else source.stat().st_size


def _remedy(source: Path) -> str:
    try:
        root = read_score_xml(source) if source.suffix.lower() in (".mscz", ".mscx") else None
    except InputError:
        root = None
    if root is not None and format_version(root) >= 4:
        return f"the file has format {root.get('version')}, which only that MuseScore or a newer one opens"
    return "check that the file opens in MuseScore, and run `pipeline doctor`"


def _details(finished: Finished) -> list[str]:
    lines = [line.strip()[:300] for line in finished.stderr.splitlines() if not _NOISE.search(line)]
    complaints = [line for line in lines if _BROKEN_INPUT.search(line)]
    return list(dict.fromkeys(complaints))[:_MAX_DETAILS] or lines[-_MAX_DETAILS:]
