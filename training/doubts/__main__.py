"""Fit the chance that a scanned staff's bar is misread, or measure it.

    python -m training.doubts WORK --scores SCORES --cases CASES...
    python -m training.doubts WORK --measure --cases CASES...

Needs mscore3. WORK keeps the pages and their symbols, so after a change in the assembler a new fit takes a minute.
Fit only on cases that are in the public domain or CC0.
"""

import argparse
import json
from importlib.resources import files
from pathlib import Path

from benchmarks.cases import Case, find_cases
from scorewright.core.errors import ScorewrightError
from scorewright.core.memory import without_collection
from scorewright.core.workers import page_workers
from scorewright.omr.assemble.doubts.chances import WEIGHTS
from training.doubts.examples import Example, example_of, symbols_of
from training.doubts.fit import fit
from training.doubts.report import report
from training.doubts.worn_pages import write_worn_cases

SHIPPED = Path(str(files("scorewright.omr.assemble.doubts") / WEIGHTS))
# Below this F1 of notes, a truth is more often of other music than its page, than the page is misread.
LEAST_NOTES = 0.7


@without_collection()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for what is made on the way")
    parser.add_argument("--scores", type=Path, help="a folder of lied-* and quartet-* scores, to engrave and wear")
    parser.add_argument("--pages", type=int, default=30, help="how many of them")
    parser.add_argument("--cases", type=Path, nargs="+", default=[], help="scans with truths, or folders of them")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--measure", action="store_true", help="leave the weights as they are")
    options = parser.parse_args()

    folders = options.cases
    if options.scores:
        write_worn_cases(options.scores, options.work / "worn", options.pages, options.seed)
        folders.append(options.work / "worn")
    if not folders:
        parser.error("give --scores or --cases")
    with page_workers():
        read = [_read(case, options.work / "read") for case in find_cases(folders) if case.truth]
    examples = list(filter(None, read))
    if not options.measure:
        examples = [example for example in examples if example.notes >= LEAST_NOTES]
        SHIPPED.write_text(json.dumps(fit(examples), indent=1) + "\n")
    print(f"{len(examples)} cases", *report(examples), sep="\n")


def _read(case: Case, work: Path) -> Example | None:
    try:
        return example_of(case, symbols_of(case, work))
    except ScorewrightError as error:
        print(f"left out {case.name}: {error}", flush=True)
        return None


if __name__ == "__main__":
    main()
