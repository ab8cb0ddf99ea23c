"""The one way to write an output: it replaces only a file that we wrote and that nobody has changed since.

`claim` refuses before the long work, and `publish` looks again at the last moment. Edits of a score go through
`editing.py` and not through here, so an edited score counts as a person's work.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.progress import cancelled_by, raise_if_cancelled, uninterrupted
from scorewright.core.shell import shell_command
from scorewright.core.storage.archive import SCORE_SUFFIXES
from scorewright.core.storage.files import (
    HIDDEN_FOLDER,
    file_digest,
    hidden_folder,
    move_over,
    replacing,
    restrict_like,
    scratch_folder,
)
from scorewright.editor.edits.history.store import History, locked_history
from scorewright.editor.edits.ledger import locked_ledger, record_digests, recorded_digests
from scorewright.editor.live.sync import in_step_with_editor

# Whether a file that the ledger has no record of is our own all the same.
Vouch = Callable[[Path], bool]

EDITABLE_SUFFIXES = (".mscz", ".mscx")
_REPLACED_FOLDER = "replaced"


class ForeignFileError(UsageError):
    """An output's place holds somebody's work."""

    def __init__(self, message: str, details: Sequence[str] = (), *, paths: Sequence[Path] = ()) -> None:
        super().__init__(message, details)
        self.paths = tuple(paths)


@dataclass(eq=False)
class Output:
    """A place that may be written. Before long work, get it from `claim`, which refuses early."""

    # As the user gave it.
    path: Path
    force: bool = False
    inputs: tuple[Path, ...] = ()
    vouch: Vouch | None = None
    # The file that this is a copy of, and that it is as private as.
    like: Path | None = None
    # Once it is written: where the file that `force` replaced is kept, and the same for the result's text.
    kept: Path | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def place(self) -> Path:
        """A link stays a link, and the file that it leads to is written."""
        return Path(os.path.realpath(self.path))

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yield a path with the output's name, in a scratch folder on its disk that is gone afterwards."""
        raise_if_cancelled()
        _check_place(self)
        self.place.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(self.place.parent) as scratch:
            yield Path(scratch, self.path.name)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """As `drafting`, and the draft becomes the output if the block succeeds."""
        with self.drafting() as draft:
            yield draft
            publish([(draft, self)])

    def write(self, content: bytes | str) -> None:
        """A file that holds the same bytes is no obstacle."""
        with self.writing() as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)


def claim(
    path: Path,
    *,
    force: bool = False,
    inputs: Iterable[Path] = (),
    vouch: Vouch | None = None,
    like: Path | None = None,
) -> Output:
    """Check an output before the long work. It writes nothing. `inputs` are never replaced, even with `force`."""
    output = Output(path, force, tuple(inputs), vouch, like)
    _check_early([output])
    return output


def claim_all(paths: Iterable[Path], *, force: bool = False, inputs: Iterable[Path] = ()) -> list[Output]:
    """As `claim`, with one refusal that lists every file in the way."""
    sources = tuple(inputs)
    outputs = [Output(path, force, sources) for path in paths]
    _check_early(outputs)
    return outputs


def write_outputs(contents: Mapping[Path, bytes], *, force: bool = False) -> list[Output]:
    """Write files that belong together: all of them, or none."""
    outputs = [Output(path, force) for path in contents]
    with ExitStack() as stack:
        drafts = [(stack.enter_context(output.drafting()), output) for output in outputs]
        for draft, output in drafts:
            draft.write_bytes(contents[output.path])
        publish(drafts)
    return outputs


@contextmanager
def staying_ours(path: Path) -> Iterator[None]:
    """Keep a score that we wrote counting as ours after the block, for an edit that a rebuild would make too."""
    with locked_history(path) as history, in_step_with_editor(path):
        was_ours, next_step = is_ours(path), history.log.next_step
        yield
        if was_ours and history.log.next_step != next_step:
            # From the history, since a person may have saved the file again by now.
            edited = file_digest(history.copy_of(history.log.done[-1].after))
            with cancelled_by(None), locked_ledger(history.score.parent):
                record_digests(history.score, [*recorded_digests(history.score), edited])


def is_ours(path: Path, vouch: Vouch | None = None) -> bool:
    """Whether `path` is a file that we wrote and that nobody has changed since."""
    place = Path(os.path.realpath(path))
    if not place.is_file():
        return False
    # Between reading the file and its record, another of our commands may replace both.
    while True:
        digests, digest = recorded_digests(place), file_digest(place)
        if digest in digests:
            return True
        if digests == recorded_digests(place):
            return not digests and vouch is not None and vouch(path)


def publish(drafts: Sequence[tuple[Path, Output]]) -> None:
    """Move each finished file to its output. If one is refused, or the call is cancelled, none is moved."""
    raise_if_cancelled()
    digests = [file_digest(draft) for draft, _ in drafts]
    with ExitStack() as stack:
        histories = {}
        # Scores before ledgers, and each in order, so that no two commands wait for each other.
        for output in sorted((output for _, output in drafts), key=lambda output: output.place):
            _check_place(output)
            histories[output] = stack.enter_context(_holding_score(output))
        for folder in sorted({output.place.parent for output in histories}):
            stack.enter_context(locked_ledger(folder))
        changing = [output for (_, output), new in zip(drafts, digests, strict=True) if not _holds(output.place, new)]
        foreign = [output for output in changing if _is_foreign(output)]
        _refuse_unforced(foreign)
        with uninterrupted():
            for (draft, output), new in zip(drafts, digests, strict=True):
                if output in changing:
                    _replace(output, draft, new, histories[output], is_foreign=output in foreign)
                record_digests(output.place, [new])


def _check_early(outputs: Sequence[Output]) -> None:
    foreign = []
    for output in outputs:
        _check_place(output)
        with _holding_score(output):
            if _is_foreign(output):
                foreign.append(output)
    _refuse_unforced(foreign)


def _check_place(output: Output) -> None:
    """Refuse a place that cannot be written even with `force`."""
    path, place = output.path, output.place
    if place.is_dir():
        raise UsageError(f"{path}: is a folder; name a file")
    if os.path.lexists(place):
        if not place.is_file():
            raise UsageError(f"{path}: is not an ordinary file; name another output")
        if any(source.exists() and place.samefile(source) for source in output.inputs):
            raise UsageError(f"{path}: is the input too; name another output")
        if not os.access(place, os.R_OK | os.W_OK):
            raise UsageError(f"{path}: is read-only; allow writing to it, or name another output")
    folder = next(parent for parent in place.parents if parent.exists())
    if not folder.is_dir():
        raise UsageError(f"{path.parent}: the folder cannot be made, since {folder.name} is a file; name another")
    if not os.access(folder, os.W_OK):
        raise UsageError(f"{path.parent}: the folder is read-only; name another")
    if (hidden := place.parent / HIDDEN_FOLDER).exists() and not (hidden.is_dir() and os.access(hidden, os.W_OK)):
        raise UsageError(f"{hidden}: must be a folder that you may write, to record {path.name}; name another folder")


@contextmanager
def _holding_score(output: Output) -> Iterator[History | None]:
    """Keeps our edits off the score at this place. A bound editor saves first, and shows the new file afterwards."""
    if output.place.suffix.lower() not in SCORE_SUFFIXES or not output.place.exists():
        yield None
        return
    with locked_history(output.place) as history, in_step_with_editor(output.place):
        yield history


def _holds(place: Path, digest: str) -> bool:
    return place.exists() and file_digest(place) == digest


def _is_foreign(output: Output) -> bool:
    # An empty file holds no work, and is how programs reserve a temporary name.
    return output.place.exists() and output.place.stat().st_size > 0 and not is_ours(output.path, output.vouch)


def _refuse_unforced(foreign: Sequence[Output]) -> None:
    if not (refused := [output for output in foreign if not output.force]):
        return
    first, *others = refused
    message = f"{first.path}: {_cause(first)}, so it is not replaced; name another output, or add --force, which "
    if first.place.suffix.lower() in SCORE_SUFFIXES:
        message += f"keeps the old score for {_command('undo', first.path)}"
    else:
        message += "keeps a copy of the old file"
    if first.place.suffix.lower() in EDITABLE_SUFFIXES:
        message += (
            f". To go on with this score, use {_command('verify', first.path)}, {_command('review', first.path)} "
            f"or {_command('write', first.path, 'PASSAGE')}"
        )
    details = [f"{output.path}: {_cause(output)}" for output in others]
    raise ForeignFileError(message, details, paths=[output.path for output in refused])


def _cause(output: Output) -> str:
    if recorded_digests(output.place):
        return "has been changed since Scorewright wrote it"
    return "exists, and may be somebody's work"


def _command(verb: str, path: Path, *rest: str) -> str:
    return f"`{shell_command('pipeline', verb, path, *rest)}`"


def _replace(output: Output, draft: Path, digest: str, history: History | None, *, is_foreign: bool) -> None:
    place = output.place
    # Recorded before the file appears, so that no kill can make it look like somebody's work.
    ours = [file_digest(place)] if place.exists() and not is_foreign else []
    record_digests(place, [*ours, digest])
    if is_foreign:
        # A score too, since its history drops old steps.
        output.kept = _keep_copy(place)
        undo = f", and {_command('undo', output.path)} brings it back" if history else ""
        output.notes.append(f"{output.path} was replaced; the old one is kept as {output.kept}{undo}")
    # Once a score has steps, each replacement is one too, or `undo` could not pass it.
    if history and (is_foreign or history.log.done):
        if output.like and output.like.exists():
            restrict_like(place, output.like)
        content, before = draft.read_bytes(), history.keep_current()
        history.change_score(content, history.log.with_step("replace the whole score", before, history.keep(content)))
    elif draft.stat().st_dev == place.parent.stat().st_dev:
        move_over(draft, place, like=output.like)
    else:
        with replacing(place, like=output.like) as temporary:
            shutil.copyfile(draft, temporary)


def _keep_copy(place: Path) -> Path:
    kept = hidden_folder(place.parent) / _REPLACED_FOLDER / file_digest(place)[:12] / place.name
    with replacing(kept, like=place) as temporary:
        shutil.copyfile(place, temporary)
    return kept
