"""How `prepare` grows with the length of a book: its time, and the memory of its largest process.

python benchmarks/speed/prepare.py [PDF...] [--pages 20 200]

The books repeat the pages of the PDFs given, by default a drawn page and a skewed, shadowed scan of it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

MAX_GROWTH = 1.1
MAX_MEGABYTES = 600


def make_books(folder, sources, lengths):
    import numpy as np
    import pymupdf

    sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
    from support import distortions, page_files

    if not sources:
        dice = np.random.default_rng(0)
        scan = distortions.lit(distortions.camera(page_files.waltz(300), dice, roll=1.5, frame=1.03), dice)
        sources = [page_files.WALTZ, page_files.scan_pdf(folder / "scan.pdf", [scan.image], 0.24)]
    pages = [(document, page.number) for document in map(pymupdf.open, sources) for page in document]
    for length in lengths:
        book = pymupdf.open()
        for document, number in islice(cycle(pages), length):
            book.insert_pdf(document, from_page=number, to_page=number)
        book.save(folder / f"{length}.pdf")


def measure(book):
    """Seconds by the clock and of all processors, and the most megabytes that any one process held."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("pipeline"), "prepare", book, "-o", book.with_suffix("")]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"prepare failed on {book.name}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--pages", nargs=2, type=int, default=(20, 200))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, since a child starts out with its parent's peak of memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make_books, Path(scratch), arguments.sources, arguments.pages).result()
        short, long = results = [measure(Path(scratch) / f"{length}.pdf") for length in arguments.pages]
    for length, (clock, processor, megabytes) in zip(arguments.pages, results, strict=True):
        print(f"{length:4} pages: {clock:6.1f} s, {processor:6.1f} s of processor time, {megabytes:.0f} MB a process")
    allowed = MAX_GROWTH * arguments.pages[1] / arguments.pages[0]
    print(f"{long[0] / short[0]:.1f} times as long (at most {allowed:.0f}); processor: {long[1] / short[1]:.1f}")
    return int(long[0] / short[0] > allowed or max(short[2], long[2]) >= MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
