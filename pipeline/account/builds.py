"""Which scores were built from a working directory, and the way back from a score to its pages."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from scorewright.core.findings import Finding
from scorewright.core.plan.doubts import without_doubts
from scorewright.core.plan.schema import Plan
from scorewright.core.plan.store import locked
from scorewright.core.storage.files import HIDDEN_FOLDER, write_atomically
from scorewright.ingest.records.draft_record import plan_digest
from scorewright.ingest.records.manifest import MANIFEST_NAME

# The score's property that holds its working directory's key. It outlasts saving under another name, and is no path.
PAGES_TAG = "scorewrightPages"
_FILE_NAME = "builds.json"
_LINK_SUFFIX = ".pages"


class Build(BaseModel):
    # `music_digest` of the plan that it was built from.
    plan: str
    # What MuseScore dropped or changed.
    dropped: list[Finding] = []
    # Where the score differs from the pages and the plan does not, which the comparison of the two can miss.
    strayed: list[Finding] = []
    # The red texts that only repeat a finding, which is made anew by each check.
    echoes: list[str] = []
    # The other red texts, each with the digests of the notes that it stood over.
    doubts: dict[str, list[str]] = {}
    # By bar, the digests of its staves' notes, for the bars where something was dropped.
    bars: dict[int, list[str]] = {}


class Builds(BaseModel):
    format: Literal["scorewright-builds"] = "scorewright-builds"
    version: Literal[1] = 1
    key: str = ""
    # By the score's path from the working directory, the newest last.
    scores: dict[str, Build] = {}


def read_builds(workdir: Path) -> Builds:
    """Without the record, every red text is an open doubt and a score's pages are found by name."""
    with suppress(FileNotFoundError, ValidationError):
        return Builds.model_validate_json(_record_path(workdir).read_bytes())
    return Builds()


def built_scores(workdir: Path) -> dict[Path, Build]:
    """The scores built from this working directory that still exist, the newest last."""
    scores = {Path(os.path.normpath(workdir.resolve() / name)): b for name, b in read_builds(workdir).scores.items()}
    return {
        path: build for path, build in scores.items() if path.is_file() and _linked_workdir(path) == workdir.resolve()
    }


def key_of(workdir: Path) -> str:
    with locked(workdir / _FILE_NAME):
        builds = read_builds(workdir)
        if not builds.key:
            builds.key = secrets.token_hex(8)
            _write(workdir, builds)
        return builds.key


def record_build(workdir: Path, score: Path, build: Build) -> None:
    workdir, score = workdir.resolve(), score.resolve()
    with locked(workdir / _FILE_NAME):
        builds, name = read_builds(workdir), os.path.relpath(score, workdir)
        builds.scores = {old: each for old, each in builds.scores.items() if old != name} | {name: build}
        _write(workdir, builds)
    write_atomically(_link_file(score), os.fsencode(os.path.relpath(workdir, score.parent)))


def forget_build(score: Path) -> None:
    """Unlink a score from its pages, because it now holds other music."""
    _link_file(score.resolve()).unlink(missing_ok=True)


def find_pages(score: Path, key: str) -> Path | None:
    """The working directory that a score was built from. `key` is its PAGES_TAG, or "" if it has none."""
    score = score.resolve()
    usual = [_linked_workdir(score), score.with_name(f"{score.stem}-work"), score.parent]
    workdirs = (folder for folder in usual if folder and (folder / MANIFEST_NAME).is_file())
    if not key:
        return next(workdirs, None)
    return next((f for found in (workdirs, _nearby(score.parent)) for f in found if read_builds(f).key == key), None)


def music_digest(plan: Plan) -> str:
    """A digest of the plan without its doubts, so that accepting one does not change it."""
    document = plan.model_dump(mode="json", exclude_defaults=True)
    return plan_digest(document | {"bars": [without_doubts(entry) for entry in document.get("bars", [])]})


def _nearby(folder: Path) -> Iterator[Path]:
    """The working directories to try for a score that was renamed, or moved one folder up or down."""
    links = (folder / HIDDEN_FOLDER).glob(f"*{_LINK_SUFFIX}")
    yield from filter(None, (_linked_workdir(folder / link.stem) for link in links))
    for parent in (folder, folder.parent):
        with suppress(OSError):
            records = [_record_path(parent), *parent.glob(f"*/{HIDDEN_FOLDER}/{_FILE_NAME}")]
            yield from (record.parents[1] for record in records)


def _link_file(score: Path) -> Path:
    return score.parent / HIDDEN_FOLDER / f"{score.name}{_LINK_SUFFIX}"


def _linked_workdir(score: Path) -> Path | None:
    with suppress(OSError, ValueError):
        return (score.parent / os.fsdecode(_link_file(score).read_bytes())).resolve()
    return None


def _record_path(workdir: Path) -> Path:
    return workdir / HIDDEN_FOLDER / _FILE_NAME


def _write(workdir: Path, builds: Builds) -> None:
    write_atomically(_record_path(workdir), json.dumps(builds.model_dump()), like=workdir / MANIFEST_NAME)
