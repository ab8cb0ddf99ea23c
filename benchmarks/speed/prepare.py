"""How `prepare` grows with the length of a book."""

from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed.meter import Seconds, in_new_process, peak_megabytes, report_figure, run_pipeline, timed
from benchmarks.work_folder import work_folder

MAX_GROWTH = 1.1
MAX_MEGABYTES = 600


def prepare(*sources: Path, pages: tuple[int, int] = (20, 200)) -> bool:
    """Measure the time of `prepare`, and the memory of its largest process, on a short book and a long one.

    Args:
        sources: The PDFs whose pages the books repeat; by default a drawn page and a skewed, shadowed scan of it.
        pages: The lengths of the two books.
    """
    with work_folder() as folder:
        # A child starts out with its parent's peak of memory, so this process makes and measures nothing itself.
        books = in_new_process(_make_books, folder, sources, pages)
        (short, short_mb), (long, long_mb) = costs = [in_new_process(_measure, book) for book in books]
    for length, ((clock, processor), megabytes) in zip(pages, costs, strict=True):
        print(f"{length:4} pages: {clock:6.1f} s, {processor:6.1f} s of processor time, {megabytes:.0f} MB a process")
    within = [
        report_figure("ratio of time", long.clock / short.clock, MAX_GROWTH * pages[1] / pages[0]),
        report_figure("megabytes", max(short_mb, long_mb), MAX_MEGABYTES),
    ]
    return all(within)


def _make_books(folder: Path, sources: tuple[Path, ...], lengths: tuple[int, int]) -> list[Path]:
    import numpy as np
    import pymupdf
    from support import distortions, page_files

    if not sources:
        dice = np.random.default_rng(0)
        scan = distortions.lit(distortions.camera(page_files.waltz(300), dice, roll=1.5, frame=1.03), dice)
        sources = (page_files.WALTZ, page_files.scan_pdf(folder / "scan.pdf", [scan.image], 0.24))
    pages = [(document, number) for document in map(pymupdf.open, sources) for number in range(len(document))]
    books = [folder / "short.pdf", folder / "long.pdf"]
    for path, length in zip(books, lengths, strict=True):
        book = pymupdf.open()
        for document, number in islice(cycle(pages), length):
            book.insert_pdf(document, from_page=number, to_page=number)
        book.save(path)
    return books


def _measure(book: Path) -> tuple[Seconds, float]:
    seconds = timed(lambda: run_pipeline("prepare", book, "-o", book.with_suffix("")))
    return seconds, peak_megabytes(of_children=True)
