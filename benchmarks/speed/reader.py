"""The time and memory that the reader takes for a page."""

from collections import defaultdict
from pathlib import Path

import pymupdf

from benchmarks.speed.meter import DEMO_PDF, peak_megabytes, report_figure, report_times, timed
from benchmarks.work_folder import work_folder
from scorewright.ingest.preparing.prepare import prepare_workdir
from scorewright.ingest.records.workdir import Workdir
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.symbols import PageSymbols
from scorewright.omr.pages import export_worker, scan_worker

MOST_SECONDS = {"exported": 0.5, "scanned": 5.0}
MOST_MEGABYTES = 1000


def reader(*sources: Path) -> bool:
    """Measure the processor time a page from symbols to plan, in one process. Starting up and preparing do not count.

    Args:
        sources: PDFs or pictures; by default the demo's page, as it was exported and as a picture.
    """
    seconds: dict[str, list[float]] = defaultdict(list)
    with work_folder() as folder:
        if not sources:
            sources = (DEMO_PDF, folder / "picture.png")
            pymupdf.open(DEMO_PDF)[0].get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).save(sources[1])
        for number, source in enumerate(sources):
            workdir = prepare_workdir([source], folder / str(number)).workdir
            kind, finding, assembling = _read(workdir)
            if kind not in seconds:
                # That run loaded the tables and the models.
                kind, finding, assembling = _read(workdir)
            seconds[kind].append(finding + assembling)
            print(f"{source}, {kind}: symbols {finding:.2f} s a page, plan {assembling:.2f} s")
    within = [report_figure("megabytes", peak_megabytes(), MOST_MEGABYTES)]
    for kind, times in seconds.items():
        report_times(f"a page, {kind}", times)
        within.append(report_figure(f"seconds for the slowest, {kind}", max(times), MOST_SECONDS[kind]))
    return all(within)


def _read(workdir: Workdir) -> tuple[str, float, float]:
    """The kind of its pages, and the processor's seconds a page for the symbols and for the plan."""
    kinds, pages = set(), list[PageSymbols]()

    def find_symbols() -> None:
        for page in (page for page in workdir.pages if page.systems):
            is_pdf = workdir.manifest.source_of(page).type == "pdf"
            exported = export_worker.symbols_of(workdir.path, page, None) if is_pdf else None
            kinds.add("exported" if exported else "scanned")
            pages.append(exported or scan_worker.symbols_of(workdir, page, page.systems, is_corrected=False))

    finding, assembling = timed(find_symbols), timed(lambda: assemble(pages))
    kind = "scanned" if "scanned" in kinds else "exported"
    return kind, finding.processor / len(pages), assembling.processor / len(pages)
