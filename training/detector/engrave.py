"""Engraves the openings of MusicXML scores with MuseScore 3, tightly, as layouts for training pages."""

import json
import random
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from scorewright.core.process import run_program

# About this many bars times staves are taken from each score.
STAFF_BARS = 200
SCORES_A_RUN = 10
TIMEOUT_S = 600
_POSITIONS = ("default-x", "default-y", "relative-x", "relative-y", "width", "color")
_PAPER = """<defaults><scaling><millimeters>6</millimeters><tenths>40</tenths></scaling></defaults>"""


def engrave_scores(scores: Sequence[Path], folder: Path, seed: int) -> None:
    """Engrave one PDF for each score. Those that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = [score for score in scores if not (folder / f"{score.stem}.pdf").exists()]
    random.Random(seed).shuffle(wanted)
    for first in range(0, len(wanted), SCORES_A_RUN):
        dice = random.Random(f"{seed} {wanted[first].name}")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            style, batch = Path(scratch, "style.mss"), Path(scratch, "batch.json")
            jobs = []
            for score in wanted[first : first + SCORES_A_RUN]:
                source = Path(scratch, f"{score.stem}.musicxml")
                source.write_bytes(_opening(score, dice))
                jobs.append({"in": str(source), "out": str(source.with_suffix(".pdf"))})
            style.write_text(_style(dice))
            batch.write_text(json.dumps(jobs))
            command: list[str | Path] = ["mscore3", "-S", style, "-j", batch]
            run_program(command, timeout=TIMEOUT_S, environment={"QT_QPA_PLATFORM": "offscreen"})
            for pdf in Path(scratch).glob("*.pdf"):
                pdf.rename(folder / pdf.name)


def _opening(path: Path, dice: random.Random) -> bytes:
    parser = etree.XMLParser(resolve_entities=False)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            name = etree.fromstring(archive.read("META-INF/container.xml")).xpath("string(//@full-path)")
            score = etree.fromstring(archive.read(name), parser)
    else:
        score = etree.parse(path, parser).getroot()
    staves = len(score.findall("part")) + len(score.xpath("part[measure/attributes/staves > 1]"))
    unwanted = f"part/measure[position() > {max(12, STAFF_BARS // staves)}] | defaults | //print"
    # Lyrics widen the bars, and real prints are tight.
    for element in score.xpath(unwanted + (" | //lyric" if dice.random() < 0.5 else "")):
        element.getparent().remove(element)
    etree.strip_attributes(score, *_POSITIONS)
    score.xpath("credit | part-list")[0].addprevious(etree.fromstring(_PAPER))
    return etree.tostring(score, encoding="UTF-8", xml_declaration=True)


def _style(dice: random.Random) -> str:
    settings = {
        "measureSpacing": dice.uniform(1.0, 1.15),
        "minNoteDistance": dice.uniform(0.05, 0.3),
        "barNoteDistance": dice.uniform(0.5, 1.1),
        "accidentalNoteDistance": dice.uniform(0.08, 0.25),
        "dotNoteDistance": dice.uniform(0.25, 0.6),
        "beamDistance": dice.uniform(0.4, 0.75),
        "staffDistance": dice.uniform(4, 6.5),
        "akkoladeDistance": dice.uniform(4, 6.5),
        "minVerticalDistance": dice.uniform(0, 0.4),
    }
    lines = "".join(f"<{name}>{value:.3f}</{name}>" for name, value in settings.items())
    return f'<?xml version="1.0" encoding="UTF-8"?><museScore version="3.01"><Style>{lines}</Style></museScore>'
