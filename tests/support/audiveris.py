"""A stand-in for Audiveris 5 that follows its documented command line, files and failures. It reads no music.

A scenario says what it finds on each page of `numbered_pages`, which it tells apart by their heights. A page is
"fails", "hangs", "invalid" or "unexported", or has "parts": each a name and its bars, such as "C4:2 D4:1" in quarters.
"""

import argparse
import json
import shlex
import sys
import time
import zipfile
from itertools import groupby, pairwise
from pathlib import Path
from xml.sax.saxutils import escape

from PIL import Image, ImageSequence

FIRST_HEIGHT_PT, STEP_PT = 240, 10
# The waltz's first system, in pixels at 300 dpi.
BARLINES = [120, 640, 980, 1320, 1660, 2010, 2360]
STAFF_TOPS = [480, 700, 850]
TYPES = {1: "quarter", 2: "half", 3: "half", 4: "whole"}


def stand_in_for(folder, pages):
    """The command, and a function that lists each of its calls so far."""
    scenario = folder / "scenario.json"
    scenario.write_text(json.dumps(pages))
    log = scenario.with_suffix(".log")
    log.touch()
    return shlex.join([sys.executable, __file__, str(scenario)]), lambda: list(
        map(json.loads, log.read_text().splitlines())
    )


def numbered_pages(path, count):
    import pymupdf

    document, waltz = pymupdf.open(), pymupdf.open(Path(__file__).with_name("waltz.pdf"))
    area = pymupdf.Rect(0, 0, waltz[0].rect.width, 0.28 * waltz[0].rect.height)
    for index in range(count):
        document.new_page(width=area.width, height=FIRST_HEIGHT_PT + STEP_PT * index).show_pdf_page(
            area, waltz, clip=area
        )
    document.save(path)
    return path


def note(word):
    pitch, quarters = word.split(":")
    value = f"<duration>{quarters}</duration><voice>1</voice><type>{TYPES[int(quarters)]}</type>"
    dot = "<dot/>" * (quarters == "3")
    return f"<note><pitch><step>{pitch[0]}</step><octave>{pitch[1]}</octave></pitch>{value}{dot}</note>"


def measures(page, part, opens_file):
    for index, text in enumerate(part["bars"]):
        start = '<print new-page="yes"/>' * (not index and not opens_file)
        if not index:
            key = f"<key><fifths>{page['key']}</fifths></key>" if "key" in page else ""
            metre = f"<time><beats>{page['beats']}</beats><beat-type>4</beat-type></time>" if "beats" in page else ""
            clef = "<clef><sign>{}</sign><line>{}</line></clef>".format(*part.get("clef", "G2"))
            start += f"<attributes><divisions>1</divisions>{key}{metre}{clef}</attributes>"
        if not index and opens_file:
            start += '<direction><direction-type><words/></direction-type><sound tempo="120"/></direction>'
        is_final = page.get("final") and index + 1 == len(part["bars"])
        end = '<barline location="right"><bar-style>light-heavy</bar-style></barline>' * bool(is_final)
        yield f"<measure>{start}{''.join(map(note, text.split()))}{end}</measure>"


def musicxml(pages):
    listing = bodies = ""
    for index, part in enumerate(pages[0]["parts"]):
        listing += (
            f'<score-part id="P{index + 1}"><part-name>{part.get("name", "Voice")}</part-name>'
            f'<midi-instrument id="P{index + 1}-I1"><midi-program>54</midi-program></midi-instrument></score-part>'
        )
        bars = (bar for n, page in enumerate(pages) for bar in measures(page, page["parts"][index], not n))
        bodies += f'<part id="P{index + 1}">{"".join(bars)}</part>'
    title = "<movement-title>[Audiveris detected movement]</movement-title>"
    return f"<score-partwise>{title}<part-list>{listing}</part-list>{bodies}</score-partwise>"


def sheet_xml(page, size):
    edges = [*BARLINES[: len(page["parts"][0]["bars"])], BARLINES[-1]]
    stacks = "".join(f'<stack left="{left}" right="{right}"/>' for left, right in pairwise(edges))
    stacks += '<stack left="2360" right="2400" special="CAUTIONARY"/>'
    parts = ""
    for number, top in enumerate(STAFF_TOPS[: len(page["parts"])], 1):
        lines = "".join(f'<line><point x="120" y="{top + 21 * n}"/></line>' for n in range(5))
        parts += (
            f'<part id="{number}"><staff id="{number}" left="120" right="2360"><lines>{lines}</lines></staff></part>'
        )
    heads = "".join(
        f'<head grade="0.3" ctx-grade="{grade}" staff="{staff}">'
        f'<bounds x="{edges[bar] - 90}" y="600" w="25" h="21"/></head>'
        for bar, staff, grade in page.get("heads", [])
    )
    return (
        f'<sheet><picture width="{size[0]}" height="{size[1]}"/><scale><interline main="21"/></scale>'
        f"<page><system>{stacks}{parts}<sig><inters>{heads}</inters></sig></system></page></sheet>"
    )


def write_book(path, source, sheets, sizes, movements):
    stubs = "".join(
        f'<sheet number="{n}"><steps>LOAD BINARY{" SCALE PAGE" * isinstance(page, dict)}</steps></sheet>'
        for n, page in sheets.items()
    )
    scores = "".join(
        "<score>" + "".join(f'<page sheet-number="{n}" sheet-page-id="1"/>' for n in numbers) + "</score>"
        for numbers in movements
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr(
            "book.xml", f'<book software-version="5.11.0" path="{escape(str(source))}">{stubs}{scores}</book>'
        )
        for n in (n for numbers in movements for n in numbers):
            book.writestr(f"sheet#{n}/sheet#{n}.xml", sheet_xml(sheets[n], sizes[n - 1]))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("scenario", type=Path)
    for flag in ("-batch", "-export", "-version"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("-output", type=Path)
    parser.add_argument("-constant", action="append", default=[])
    if "-version" in sys.argv:
        print("Audiveris\n- Version:      5.11.0")
        return 0
    *options, dashes, source = sys.argv[1:]
    arguments, source = parser.parse_args(options), Path(source)
    assert (dashes, arguments.batch, arguments.export) == ("--", True, True)
    sizes = [frame.size for frame in ImageSequence.Iterator(Image.open(source))]
    indexes = [round((height * 72 / 300 - FIRST_HEIGHT_PT) / STEP_PT) for _, height in sizes]
    with arguments.scenario.with_suffix(".log").open("a") as log:
        print(json.dumps({"pages": [index + 1 for index in indexes], "constants": arguments.constant}), file=log)
    scenario = json.loads(arguments.scenario.read_text())
    sheets = {n: scenario[index] for n, index in enumerate(indexes, 1)}
    print(f"Loading {source}", flush=True)
    if "hangs" in sheets.values():
        time.sleep(60)
    movements = [list(run) for is_music, run in groupby(sheets, lambda n: isinstance(sheets[n], dict)) if is_music]
    write_book(arguments.output / f"{source.stem}.omr", source, sheets, sizes, movements)
    if "fails" in sheets.values():
        print("Error in export: could not export since transcription did not complete successfully")
        return 1
    for number, run in enumerate([] if "unexported" in sheets.values() else movements, 1):
        name = f"{source.stem}.mvt{number}" if len(movements) > 1 else source.stem
        with zipfile.ZipFile(arguments.output / f"{name}.mxl", "w") as export:
            export.writestr(f"{name}.xml", musicxml([sheets[n] for n in run]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
