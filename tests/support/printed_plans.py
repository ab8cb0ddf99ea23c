"""Plans printed to PDF by the real MuseScore, and what a plan says in terms that a page can show."""

import json
from collections import Counter

import pymupdf
from lxml import etree
from support.plans import musicxml
from support.programs import real_musescore

from scorewright.core.process import run_program
from scorewright.editor.musescore.program import headless_environment
from scorewright.omr.pdf.page import read_symbols

_SIGNS = """.//tied[@type='start'] | .//slur[@type='start'] | .//articulations/* | .//ornaments/* | .//technical/*
    | .//dynamics/* | .//fermata | .//arpeggiate | .//wedge[@type!='stop'] | .//octave-shift[@type!='stop'] | .//pedal
    | .//lyric | .//harmony | .//repeat | .//ending | .//segno | .//coda | .//rehearsal | .//words | .//metronome
    | .//clef | .//key | .//time | .//multiple-rest | .//measure-repeat | .//bar-style | .//notehead | .//grace"""
_TELLING = ("type", "direction", "slash", "symbol", "size")


def printed_symbols(folder, documents):
    """By name, the symbols of each plan's pages. One run of MuseScore prints them all."""
    jobs = [{"in": str(folder / f"{n}.musicxml"), "out": str(folder / f"{n}.pdf")} for n in range(len(documents))]
    for n, document in enumerate(documents.values()):
        (folder / f"{n}.musicxml").write_bytes(etree.tostring(musicxml(document)))
    (folder / "jobs.json").write_text(json.dumps(jobs))
    command = [*real_musescore().command, "-j", folder / "jobs.json"]
    run_program(command, timeout=300, environment=headless_environment())
    return {
        name: [read_symbols(page, str(page.number + 1)) for page in pymupdf.open(job["out"])]
        for name, job in zip(documents, jobs, strict=True)
    }


def signs(root):
    """Counts (part, bar, description) of all that is not a note."""
    return Counter(
        (
            part_number,
            bar,
            " ".join([sign.tag, *filter(None, map(sign.get, _TELLING)), *"".join(sign.itertext()).split()]),
        )
        for part_number, part in enumerate(root.findall("part"), 1)
        for bar, measure in enumerate(part.findall("measure"), 1)
        for sign in measure.xpath(_SIGNS)
    )
