"""The accuracy that every change must keep, on pages that are engraved and aged on the spot."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.accuracy.commands import Jobs, measure_and_print
from benchmarks.accuracy.generated_music import Plan, piano_piece, song, string_trio
from benchmarks.accuracy.measuring import by_reader
from benchmarks.accuracy.runs import Run, pooled
from benchmarks.cases import Case
from benchmarks.engravers.ageing import write_aged_case
from benchmarks.engravers.case import ENGRAVERS, case_name, write_case
from benchmarks.engravers.job import Look
from benchmarks.work_folder import work_folder
from scorewright.core.storage.archive import read_score_xml
from scorewright.pipeline import api


class Page(NamedTuple):
    music: Callable[[Random], Plan]
    engraver: str
    font: str


PAGES = (
    Page(piano_piece, "musescore3", "Emmentaler"),
    Page(song, "musescore3", "Gonville"),
    Page(string_trio, "musescore3", "MuseJazz"),
    Page(piano_piece, "verovio", "Leland"),
    Page(song, "verovio", "Bravura"),
    Page(string_trio, "verovio", "Leipzig"),
)
# The least of each pooled figure, by book. Raise them when the reader improves.
FLOORS = {
    "generated": {"notes": 0.998, "marks": 0.96, "details": 0.96},
    "generated-aged": {"notes": 0.99, "marks": 0.96, "details": 0.96},
}
# Doubting every bar would keep the undoubted ones right.
MOST_DOUBTED = {"generated": 0.05, "generated-aged": 0.2}


def floor(*, wrong: bool = False, keep: Path | None = None, jobs: Jobs = 2) -> bool:
    """Engrave and age pages of generated music, read them, and fail if the figures are under the floor.

    It needs mscore3 and rsvg-convert.

    Args:
        wrong: List every wrong bar and detail.
        keep: Leave the cases, scores and working directories in a new folder inside this one.
        jobs: How many cases to work on at once.
    """
    with work_folder(keep) as folder:
        exports = [engrave_page(page, folder) for page in PAGES]
        scans = [Case.open(write_aged_case(case, folder / "generated-aged")) for case in exports]
        run = measure_and_print([*scans, *exports], by_reader, folder / "results", jobs, wrong)
    misses = list(under_the_floor(run))
    print("", *misses or ["The floor holds."], sep="\n")
    return not misses


def engrave_page(page: Page, folder: Path) -> Case:
    """The case, in the book `generated`. Its name seeds its music."""
    engraver = next(each for each in ENGRAVERS if each.name == page.engraver)
    name = case_name(engraver, page.font, page.music.__name__.replace("_", "-"))
    (book := folder / "generated").mkdir(exist_ok=True)
    plan, source = folder / f"{name}.json", folder / f"{name}.musicxml"
    plan.write_text(json.dumps(page.music(Random(name))))
    api.build(plan, output_path=source)
    write_case(read_score_xml(source), engraver, Look(page.font), (book / name).resolve(), {})
    return Case.open(book / name)


def under_the_floor(run: Run) -> Iterator[str]:
    for name, case in run.cases.items():
        yield from (f"FAILED {name}: {fault}" for fault in case.faults)
    for book in sorted({case.book for case in run.cases.values()}):
        figures = pooled([case for case in run.cases.values() if case.book == book])
        for name, least in FLOORS[book].items():
            if figures.get(name, 0) < least:
                yield f"FAILED {book}: {name} {figures.get(name, 0):.4f}, under the floor of {least}"
        if figures["doubted"] > MOST_DOUBTED[book]:
            yield f"FAILED {book}: doubted {figures['doubted']:.4f}, over the limit of {MOST_DOUBTED[book]}"
