"""Makes each case's score as a user would, and has it judged."""

import json
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.accuracy.judging import all_wrong, judge
from benchmarks.accuracy.look import look_of
from benchmarks.accuracy.runs import Measurement
from benchmarks.cases import Case
from benchmarks.musicxml import ScoreFile
from benchmarks.scoring.staves import read_staves
from scorewright.core.errors import InputError, MissingProgramError, ScorewrightError
from scorewright.core.ranges import parse_ranges
from scorewright.pipeline import api


@dataclass(frozen=True)
class Transcription:
    score: Path
    # The bars that its reader doubts, or None if no reader said.
    doubted: set[int] | None = None
    # For a book: the titles of the pieces that have notes.
    pieces: list[str] = field(default_factory=list)
    # The working directory, if pages were read.
    workdir: Path | None = None


# Makes a case's score, given an empty folder to work in.
Route = Callable[[Case, Path], Transcription]


def by_reader(case: Case, folder: Path) -> Transcription:
    is_book = case.facts.expect and case.facts.expect.pieces
    score = folder / ("book" if is_book else "score.mscz")
    reply = json.loads(api.transcribe(case.inputs, output_path=score).as_json())
    if is_book:
        pieces = [each for each in reply.get("pieces", []) if read_staves(ScoreFile(Path(each["output_path"])).xml)]
        return Transcription(score, pieces=[piece["title"] for piece in pieces])
    doubted = parse_ranges(reply["doubtful_bars"], reply["bars"], "bar") if reply["doubtful_bars"] else []
    return Transcription(score, set(doubted), workdir=Path(reply["workdir"]))


def by_import(case: Case, folder: Path) -> Transcription:
    """The truth itself, imported and built, which measures the plan and the build without the reader."""
    if not case.truth:
        raise InputError(f"{case.folder}: has no truth to import")
    api.import_score(case.truth, output_path=folder / "plan.json")
    api.build(folder / "plan.json", output_path=folder / "score.mscz")
    return Transcription(folder / "score.mscz")


def ready_made(results: Path, case: Case, _folder: Path) -> Transcription:
    """A score that an agent or another program made, named after its case."""
    for suffix in (".mscz", ".musicxml", ".mxl"):
        if (score := results / f"{case.name}{suffix}").exists():
            return Transcription(score)
    raise InputError(f"{results}: holds no {case.name}.mscz, .musicxml or .mxl")


def measure_all(cases: list[Case], route: Route, folder: Path, jobs: int) -> Iterator[tuple[str, Measurement]]:
    """Each case's name and measurement, in order. Its files are left in a subfolder of that name."""
    measure_one = partial(measure, route=route, parent=folder)
    names = [case.name for case in cases]
    if jobs == 1:
        yield from zip(names, map(measure_one, cases), strict=True)
    else:
        with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
            yield from zip(names, pool.map(measure_one, cases), strict=True)


def measure(case: Case, route: Route, parent: Path) -> Measurement:
    (folder := parent / case.name).mkdir(parents=True)
    expect = case.facts.expect
    try:
        made = route(case, folder)
        if expect and expect.pieces:
            return Measurement(book=case.book, faults=list(expect.unmet_by_pieces(made.pieces)))
        result = ScoreFile(made.score)
    except MissingProgramError:
        raise
    except ScorewrightError as error:
        # The folder's name differs from run to run, and would show as a change.
        measurement = all_wrong(case.truth, str(error).replace(str(folder), "."))
    except Exception as error:
        traceback.print_exc()
        measurement = all_wrong(case.truth, repr(error))
    else:
        measurement = Measurement()
        if case.truth:
            measurement = judge(ScoreFile(case.truth), result, made.doubted, case.facts.ignore)
        if made.workdir:
            measurement.look = look_of(result.through_musescore, made.workdir)
        if expect:
            measurement.faults += expect.unmet(result.through_musescore)
    measurement.book = case.book
    if not case.facts.marks_reliable:
        measurement.shares.pop("marks", None)
    return measurement
