"""One case: a folder holding input.pdf, truth.musicxml and case.json."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import pymupdf

from benchmarks.engravers import with_lilypond, with_musescore, with_verovio
from benchmarks.engravers.content import count_marks
from benchmarks.engravers.excerpt import set_paper, write_score
from benchmarks.engravers.job import Engraved, GarbledError, Look
from benchmarks.musicxml import Element
from scorewright.core.storage.archive import read_score_xml

# With a greater share of its marks lost or added by the engraver, a case does not count towards the marks figure.
MAX_MARK_DIFFERENCE = 0.05


@dataclass(frozen=True)
class Engraver:
    name: str
    fonts: tuple[str, ...]
    engrave: Callable[[Path, Look], Engraved]


ENGRAVERS = (
    Engraver("musescore3", with_musescore.FONTS_3, with_musescore.engrave_3),
    Engraver("musescore4", with_musescore.FONTS_4, with_musescore.engrave_4),
    Engraver("lilypond", with_lilypond.FONTS, with_lilypond.engrave),
    Engraver("verovio", with_verovio.FONTS, with_verovio.engrave),
)


def case_name(engraver: Engraver, font: str, score: str) -> str:
    return f"{engraver.name}-{font.lower().replace(' ', '')}-{score}"


def write_case(score: Element, engraver: Engraver, look: Look, folder: Path, facts: Mapping[str, object]) -> None:
    """Engrave `score` into `folder`, which appears complete or not at all."""
    # Beside the set and not in it, where a reader of the set would take it for a case.
    with tempfile.TemporaryDirectory(prefix=".engraving-", dir=folder.parent.parent) as scratch:
        source, staged = Path(scratch, "excerpt.musicxml"), Path(scratch, "case")
        set_paper(score, look)
        write_score(score, source)
        engraved = engraver.engrave(source, look)
        facts = {
            **facts,
            "engraver": engraver.name,
            **asdict(look),
            **_page_facts(engraved.pdf),
            **_truth_facts(engraved),
        }
        staged.mkdir()
        shutil.copy(engraved.pdf, staged / "input.pdf")
        shutil.copy(engraved.truth, staged / "truth.musicxml")
        (staged / "case.json").write_text(json.dumps(facts, indent=2) + "\n")
        staged.rename(folder)


def _page_facts(pdf: Path) -> dict[str, object]:
    with pymupdf.open(pdf) as document:
        for page in document:
            paper = page.rect + (-1, -1, 1, 1)  # noqa: RUF005 (a rectangle, not a list)
            if any(kind == "stroke-path" and not paper.contains(box) for kind, box in page.get_bboxlog()):
                raise GarbledError(f"the music runs off page {page.number + 1}")
        fonts = {font[3].rpartition("+")[2] for page in document for font in page.get_fonts()}
        return {"kind": "digital", "pages": len(document), "fonts": sorted(fonts)}


def _truth_facts(engraved: Engraved) -> dict[str, object]:
    truth = read_score_xml(engraved.truth)
    differing = sum(abs(wanted - typeset) for wanted, typeset in engraved.mark_differences.values())
    return {
        "title": truth.findtext("movement-title") or truth.findtext("work/work-title"),
        "producer": engraved.producer,
        "truth_parts": len(truth.findall("part")),
        "truth_bars": len(truth.findall("part[1]/measure")),
        "marks_reliable": differing <= MAX_MARK_DIFFERENCE * count_marks(truth).total(),
        "notes": " ".join(
            f"The truth has {wanted} {kind} and the page {typeset}."
            for kind, (wanted, typeset) in engraved.mark_differences.items()
        ),
    }
