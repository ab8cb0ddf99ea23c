"""What the walkthroughs share: running and checking commands, engraving their pages, and making their pictures."""

import argparse
import contextlib
import io
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import pymupdf
from PIL import Image, ImageOps

from scorewright.pipeline.cli import main

MARGIN = 14
SAME_MUSIC = "^The music is the same"


def pipeline(command: str, *expected: str) -> str:
    """Shows the command and its answer, and ends the demo unless that has every `expected` pattern."""
    print(f"\n$ pipeline {command}", flush=True)
    with contextlib.redirect_stdout(io.StringIO()) as captured:
        exit_code = main(shlex.split(command))
    print(answer := captured.getvalue(), end="", flush=True)
    if exit_code:
        sys.exit(exit_code)
    for pattern in expected:
        check(bool(re.search(pattern, answer)), f"the answer should match {pattern!r}")
    return answer


def check(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"The demo went wrong: {claim}")


def engrave(name: str) -> None:
    """NAME.pdf from source.json. The walkthrough then knows the music only from that page."""
    pipeline("build source.json -o source.mscz")
    pipeline(f"export source.mscz -o {name}.pdf")


def pages(pdf: str, dpi: int) -> list[Image.Image]:
    with pymupdf.open(pdf) as document:
        return [page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image() for page in document]


def trimmed(page: Image.Image) -> Image.Image:
    """Less its margins, and a page number at its foot."""
    page = page.crop((0, 0, page.width, page.height * 9 // 10))
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), MARGIN, "white")


def save_side_by_side(name: str, pictures: Sequence[Image.Image]) -> None:
    sheet = Image.new("RGB", (sum(each.width for each in pictures), max(each.height for each in pictures)), "white")
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (sum(each.width for each in pictures[:number]), 0))
    # Few colours keep a committed picture small.
    sheet.quantize(24, Image.Quantize.MAXCOVERAGE).save(name, optimize=True)


def start(material: Path, steps: Callable[[], None], draw: Callable[[], None]) -> None:
    """Runs `steps` in a new folder that has copies of the material's plans and photos."""
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path, help="a new folder for the results")
    parser.add_argument("--pictures", action="store_true", help="also make the pictures of the README there")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; name a new folder")
    arguments.out.mkdir(parents=True)
    for file in (*material.glob("*.json"), *material.glob("*.jpg")):
        shutil.copy(file, arguments.out)
    with contextlib.chdir(arguments.out):
        steps()
        if arguments.pictures:
            draw()
    print(f"\nEvery check held. The results are in {arguments.out}")
