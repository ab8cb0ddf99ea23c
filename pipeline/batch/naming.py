"""Where each score's outputs go. OUT mirrors the library's folders."""

from itertools import count
from pathlib import Path

from scorewright.ingest.sources.files import portable_name
from scorewright.pipeline.batch.shelf import Source
from scorewright.pipeline.steps.building import SUFFIXES

WORK_ENDING = "-work"
# File systems allow 255, and the endings and locks need some.
_MAX_NAME_BYTES = 200


def free_name(source: Source, out: Path, taken: set[str]) -> str:
    """The source's own name, or that with -2, -3... It is added to `taken`, which ignores case as some disks do."""
    *folders, last = source.place.parts
    # No score may come to lie inside another's working directory.
    folders = [_portable(part) + ("_" if part.casefold().endswith(WORK_ENDING) else "") for part in folders]
    stem = "/".join([*folders, _portable(last if source.is_folder else source.place.stem)])
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        in_the_way = (out / f"{name}{ending}" for ending in (WORK_ENDING, *SUFFIXES))
        if name.casefold() not in taken and not any(path.exists() for path in in_the_way):
            break
    taken.add(name.casefold())
    return name


def _portable(part: str) -> str:
    return portable_name(Path(part)).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ") or "score"
