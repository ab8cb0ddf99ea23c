"""How long a page takes from its file to a plan, and how much memory, in one process.

python benchmarks/speed/reader.py [PDF or picture...]

By default the demo's page, as it was exported and as a picture. Starting up and preparing the page are not counted.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pymupdf

from scorewright.ingest.preparing.prepare import prepare_workdir
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.pages import export_worker, scan_worker

DEMO = Path(__file__).parents[2] / "demos/first_score/lamplight.pdf"
MOST_SECONDS = {"drawn": 0.5, "scanned": 5.0}
MOST_MEGABYTES = 1000


def symbols_of(workdir, page):
    is_pdf = workdir.manifest.source_of(page).type == "pdf"
    drawn = export_worker.symbols_of(workdir.path, page, None) if is_pdf else None
    return ("drawn", drawn) if drawn else ("scanned", scan_worker.symbols_of(workdir, page, page.systems))


def read(workdir):
    """The kind of its pages, and the processor's seconds a page for the symbols and for the plan."""
    start = time.process_time()
    kinds, pages = zip(*(symbols_of(workdir, page) for page in workdir.pages if page.systems), strict=True)
    middle = time.process_time()
    assemble(pages)
    return max(kinds), (middle - start) / len(pages), (time.process_time() - middle) / len(pages)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    sources, seconds = parser.parse_args().sources, {}
    with tempfile.TemporaryDirectory() as scratch:
        if not sources:
            sources = [DEMO, Path(scratch, "picture.png")]
            pymupdf.open(DEMO)[0].get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).save(sources[1])
        for number, source in enumerate(sources):
            workdir = prepare_workdir([source], Path(scratch, str(number))).workdir
            kind, reading, assembling = read(workdir)
            if kind not in seconds:
                # That run loaded the tables and the models.
                kind, reading, assembling = read(workdir)
            seconds.setdefault(kind, []).append(reading + assembling)
            print(f"{source}, {kind}: symbols {reading:.2f} s a page, plan {assembling:.2f} s")
    for kind, each in seconds.items():
        over = sum(taken > MOST_SECONDS[kind] for taken in each)
        print(f"{len(each)} {kind} scores: median {median(each):.2f} s a page, most {max(each):.2f} s", end="; ")
        print(f"{over} over {MOST_SECONDS[kind]} s")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{megabytes:.0f} MB at most")
    return int(megabytes > MOST_MEGABYTES or any(max(each) > MOST_SECONDS[kind] for kind, each in seconds.items()))


if __name__ == "__main__":
    sys.exit(main())
