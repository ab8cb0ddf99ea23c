"""Which scores a folder holds."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from scorewright.ingest.preparing.prepare import is_workdir
from scorewright.ingest.sources.files import PAGE_SUFFIXES, natural_order
from scorewright.pipeline.batch.records import is_batch_output

# What Windows and macOS leave in folders and archives.
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True)
class Source:
    # Of the file, or of the folder of its pictures, within the library.
    place: PurePosixPath
    # In reading order.
    files: tuple[Path, ...]
    is_folder: bool = False


@dataclass
class Library:
    sources: list[Source] = field(default_factory=list)
    # Place -> why it is no score.
    left_out: dict[str, str] = field(default_factory=dict)


def find_scores(library: Path, each_picture: bool = False) -> Library:
    """A PDF is a score. So is a picture in `library` itself, and so are all the pictures of a subfolder together."""
    found, seen = Library(), set()
    # Links are followed last, so that a folder which is also in the library goes by its own name.
    folders, links = [library], list[Path]()
    while folders or links:
        folder = (folders or links).pop()
        place = PurePosixPath(folder.relative_to(library).as_posix())
        if (real := folder.resolve()) in seen:
            found.left_out[str(place)] = "a link to a folder that is read already"
            continue
        seen.add(real)
        try:
            if is_workdir(folder) or (place.name and is_batch_output(folder)):
                found.left_out[str(place)] = "Scorewright's own output"
                continue
            inner = _add_files(folder, place, found, joins_pictures=bool(place.name) and not each_picture)
        except OSError as error:
            found.left_out[str(place)] = f"cannot be read ({error.strerror})"
            continue
        for path in reversed(inner):
            (links if path.is_symlink() else folders).append(path)
    return found


def _add_files(folder: Path, place: PurePosixPath, found: Library, joins_pictures: bool) -> list[Path]:
    """Add the folder's files to `found`, and return its subfolders."""
    inner, pictures = [], []
    for path in sorted(folder.iterdir(), key=natural_order):
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        # Unlike Path's own, these answer no where a link cannot be followed.
        if os.path.isdir(path):  # noqa: PTH112
            inner.append(path)
        elif not os.path.isfile(path):  # noqa: PTH113
            found.left_out[str(place / path.name)] = "a broken link, or no regular file"
        elif path.suffix.lower() not in PAGE_SUFFIXES:
            found.left_out[str(place / path.name)] = "not a PDF or a picture"
        elif joins_pictures and path.suffix.lower() != ".pdf":
            pictures.append(path)
        else:
            found.sources.append(Source(place / path.name, (path,)))
    if pictures:
        found.sources.append(Source(place, tuple(pictures), is_folder=True))
    return inner
