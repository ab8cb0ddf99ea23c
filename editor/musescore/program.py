"""MuseScore's command line. It exits 0 on broken input and may crash after good work, so its outputs are the proof."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import InputError, ProgramError, UsageError
from scorewright.core.process import Finished, ProgramTimeoutError, run_program
from scorewright.core.programs import stated_seconds
from scorewright.core.storage.archive import is_archive, read_archive, read_score_xml
from scorewright.core.storage.files import move_over, scratch_folder
from scorewright.editor.mscx.file import format_version
from scorewright.editor.musescore.contents import (
    AUDIO_SUFFIXES,
    BRAILLE_SUFFIX,
    OUTPUT_SUFFIXES,
    PAGED_SUFFIXES,
    POSITIONS_SUFFIX,
    Content,
    FaultyOutputError,
    content_of,
)
from scorewright.editor.musescore.log import Log, find_log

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
    r"|^Loading soundfont|^SoundFont\(|^QMutex|^qt\.qml\.typeregistration"
)
_MAX_DETAILS = 8
# MuseScore 4's errors by their numbers, of which a POSIX exit code keeps one byte: what happened, and the remedy.
_FAILURES = {
    1310: ("cannot write that kind of file", "choose another, or install the full MuseScore Studio"),
    1320: ("could not open it", "see what MuseScore says when you open it there"),
    **dict.fromkeys((1330, 1331), ("could not write the output", "check the disk's free space")),
}
# An abort or a bad address as a launcher's shell reports it, and the first of Windows' exceptions.
_LAUNCHER_CRASHES = (128 + 6, 128 + 11)
_WINDOWS_CRASH = 0xC0000000
# Nothing in these shows that a page or the end is missing.
_OPEN_ENDED = (*PAGED_SUFFIXES, *AUDIO_SUFFIXES, BRAILLE_SUFFIX)


def headless_environment() -> dict[str, str]:
    """The variables for running with no screen. MuseScore 4 insists on X11 unless its own is set too."""
    if sys.platform in ("darwin", "win32"):
        return {}
    return {"QT_QPA_PLATFORM": "offscreen", "MU_QT_QPA_PLATFORM": "offscreen"}


@dataclass(frozen=True)
class Draft:
    """A finished and checked file that does not have its name yet."""

    file: Path
    # The name that it is to have.
    path: Path
    content: Content


@dataclass(frozen=True)
class _Run:
    finished: Finished
    log: Log

    @property
    def crashed(self) -> bool:
        code = self.finished.exit_code
        return code < 0 or code in _LAUNCHER_CRASHES or code >= _WINDOWS_CRASH or self.log.crashed

    @property
    def complaints(self) -> list[str]:
        lines = (line.strip() for line in self.finished.stderr.splitlines())
        return [*filter(_BROKEN_INPUT.search, lines), *self.log.complaints]

    @property
    def details(self) -> list[str]:
        said = [line[:300] for line in dict.fromkeys((*self.log.causes, *self.complaints))]
        lines = [line.strip()[:300] for line in self.finished.stderr.splitlines() if not _NOISE.search(line)]
        return said[:_MAX_DETAILS] or lines[-_MAX_DETAILS:]

    def failure(self, source: Path) -> ProgramError:
        codes = (*self.log.codes, self.finished.exit_code)
        known = (failure for code, failure in _FAILURES.items() if code in codes or code % 256 == codes[-1])
        ending, remedy = next(known, None) or ("crashed" if self.log.crashed else self.finished.ending, _remedy(source))
        cause = f" ({self.log.causes[0].rstrip('.')})" if self.log.causes else ""
        return ProgramError(f"{source}: MuseScore {ending}{cause}; {remedy}", self.details)


@dataclass(frozen=True)
class MuseScore:
    """`convert` and `write_all` are for our own scratch files. A user's output is drafted, and goes to the gate."""

    # The program and any arguments that come before ours.
    command: tuple[str, ...]

    def version(self) -> str:
        """The version, such as "3.2.3". This starts the program, so it also shows that it runs."""
        finished = self._run(["--version"], _timeout(0, []))
        found = re.search(r"(?i)m(?:use)?score\S*\s+(?:studio\s+)?(\d+(?:\.\d+)+)", finished.stdout + finished.stderr)
        if not found:
            cause = finished.ending if finished.exit_code else "did not give a MuseScore version"
            details = _Run(finished, Log()).details
            raise ProgramError(f"{self.command[0]}: {cause}; check that it is MuseScore 3 or 4", details)
        return found[1]

    def major_version(self) -> int:
        return int(self.version().partition(".")[0])

    def convert(self, source: Path, *targets: Path, strict: bool = True) -> list[Path]:
        """Write every target in one run, or change none, and return the files written.

        PNG and SVG give one file a page: `x-1.png`, `x-2.png`. Unless `strict` is off, MusicXML that MuseScore
        complains of is a failure, since it imports such a file with guesses.
        """
        check_targets(source, targets)
        return self.write_all([(source, target) for target in targets], strict=strict)[0]

    def convert_noting(self, source: Path, targets: Sequence[Path]) -> tuple[list[Path], list[str]]:
        """Import MusicXML as `convert` does, and also return what MuseScore had to guess."""
        check_targets(source, targets)
        # MuseScore 4 tells only when debugging, which in MuseScore 3 changes the output.
        options = ["-d"] if self.major_version() >= 4 else []
        return self.write_all([(source, target) for target in targets], options=options)

    def write_all(
        self, jobs: Sequence[tuple[Path, Path]], *, strict: bool = False, options: Sequence[str | Path] = ()
    ) -> tuple[list[Path], list[str]]:
        """Write each source to its target, which the caller has checked: all in one run, or none."""
        with self.drafting(jobs, strict=strict, options=options) as (drafts, complaints):
            for draft in drafts:
                move_over(draft.file, draft.path)
        return [draft.path for draft in drafts], complaints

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
            run = self._run_job(drafts, options, scratch, timeout)
            if run.crashed and drafts[-1][1].suffix in _OPEN_ENDED:
                run = self._run_with_witness(drafts, options, scratch, timeout)
            if run.finished.exit_code and not run.crashed:
                raise run.failure(source)
            if run.complaints and strict:
                raise ProgramError(
                    f"{source}: MuseScore found it faulty and would have guessed; mend what it names", run.details
                )
            pairs = zip(drafts, jobs, strict=True)
            yield [made for (_, draft), job in pairs for made in _verified(draft, *job, run)], run.complaints

    def _run_with_witness(
        self, drafts: list[tuple[Path, Path]], options: Sequence[str | Path], scratch: Path, timeout: float
    ) -> _Run:
        """Jobs run in order, so a whole file written after them shows that a crash came only at the exit."""
        for stale in [file for _, draft in drafts for file in draft.parent.iterdir() if file.is_file()]:
            stale.unlink()
        source, witness = drafts[-1][0], scratch / f"witness{POSITIONS_SUFFIX}"
        run = self._run_job([*drafts, (source, witness)], options, scratch, timeout)
        _verified(witness, source, source, run)
        return run

    def _run_job(
        self, drafts: list[tuple[Path, Path]], options: Sequence[str | Path], scratch: Path, timeout: float
    ) -> _Run:
        source, first_draft = drafts[0]
        arguments: list[str | Path] = ["-o", first_draft, *options, source.absolute()]
        if len(drafts) > 1:
            # One entry a target: early MuseScore 4 takes no list in "out".
            job = scratch / "job.json"
            job.write_text(json.dumps([{"in": str(path.absolute()), "out": str(draft)} for path, draft in drafts]))
            arguments = ["-j", job, *options]
        started = time.time()
        try:
            return _Run(self._run(arguments, timeout), find_log(scratch, source, started))
        except ProgramTimeoutError:
            if question := find_log(scratch, source, started).question:
                raise ProgramError(
                    f"{source}: MuseScore stopped to ask a question ({question.rstrip('.')}); "
                    "open the file in MuseScore, answer it there and save the score"
                ) from None
            raise ProgramError(
                f"{source}: MuseScore did not finish within {timeout:g} s and was ended; "
                f"try again, or allow more seconds in {TIMEOUT_VARIABLE}"
            ) from None

    def _run(self, arguments: Sequence[str | Path], timeout: float) -> Finished:
        return run_program([*self.command, *arguments], timeout=timeout, environment=headless_environment())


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
    # To MuseScore 4 a star asks for the parts.
    return (target.stem.lstrip(".").replace("*", "_") or "score") + target.suffix.lower().replace(".midi", ".mid")


def _timeout(size: int, targets: Sequence[Path]) -> float:
    if stated := stated_seconds(TIMEOUT_VARIABLE):
        return stated
    work = sum(AUDIO_TIMEOUT_FACTOR if target.suffix.lower() in AUDIO_SUFFIXES else 1 for target in targets)
    return round((BASE_TIMEOUT_S + TIMEOUT_S_PER_MB * size / 1e6) * max(1, work))


def _verified(draft: Path, source: Path, target: Path, run: _Run) -> list[Draft]:
    """Each file that MuseScore wrote for `draft`, with the name it is to have."""
    moves = [(draft, target)] if draft.exists() else []
    if draft.suffix in PAGED_SUFFIXES and not moves:
        # MuseScore 3 pads page numbers to one width; ours are the same whatever the version and length.
        pages = sorted(draft.parent.glob(f"*{draft.suffix}"), key=lambda page: (len(page.name), page.name))
        moves = [(page, page_name(target, n)) for n, page in enumerate(pages, 1)]
    if not moves:
        if run.crashed:
            raise run.failure(source)
        raise ProgramError(f"{target}: MuseScore wrote nothing; run `pipeline doctor`", run.details)
    verified = []
    for written, final in moves:
        try:
            verified.append(Draft(written, final, content_of(written)))
        except FaultyOutputError as fault:
            if run.crashed:
                raise run.failure(source) from None
            raise ProgramError(f"{final}: what MuseScore wrote {fault}; check the input", run.details) from None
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


@contextmanager
def naming_in_failures(source: Path, scratch: Path) -> Iterator[None]:
    """A failure names the user's file, not our temporary copy of it."""
    try:
        yield
    except (InputError, ProgramError) as error:
        message = re.sub(rf"^{re.escape(str(scratch))}.*?(?=: )", lambda _: str(source), str(error))
        raise type(error)(message, error.details) from None
