"""Engraves the openings of many scores as a set of cases."""

import json
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from benchmarks.engravers.case import ENGRAVERS, Engraver, case_name, write_case
from benchmarks.engravers.excerpt import MARGIN_MM, cut_excerpt
from benchmarks.engravers.job import GarbledError, Look
from benchmarks.musicxml import Element, staff_count
from scorewright.core.errors import InputError
from scorewright.core.process import ProgramTimeoutError
from scorewright.core.storage.archive import read_score_xml

# Each split's stretch of the shuffled scores of a kind.
SPLITS = {"dev": (0.0, 0.42), "held": (0.42, 0.71), "fresh": (0.71, 1.0)}
# Enough for two or three pages.
BARS = {"lied": 40, "quartet": 60, "orchestra": 24, "psalm": 60}
# The kinds that each engraver takes in turn. Its length shares no factor with a number of fonts, so the two mix.
KINDS = ("lied", "quartet", "orchestra", "psalm", "lied", "lied", "quartet", "orchestra", "lied", "quartet", "lied")
A4, LETTER, A3, B3 = (210, 297), (215.9, 279.4), (297, 420), (353, 500)
# Staff spaces that a staff takes up in a full score, with room for its marks and its share of the title.
SPACES_PER_STAFF = 14


def deal_scores(folder: Path, kind: str, split: str, seed: int) -> list[Path]:
    scores = sorted(path for path in folder.glob(f"{kind}-*") if path.suffix in (".mxl", ".musicxml", ".xml"))
    random.Random(f"{seed} {kind}").shuffle(scores)
    start, end = (round(share * len(scores)) for share in SPLITS[split])
    return scores[start:end]


def choose_look(score: Element, font: str, dice: random.Random) -> Look:
    staves = sum(map(staff_count, score.findall("part")))
    width, height = dice.choice((A4, LETTER)) if staves <= 8 else A3 if staves <= 20 else B3
    fitting = (height - 2 * MARGIN_MM) / (SPACES_PER_STAFF * staves)
    staff_space = round(min(dice.uniform(1.45, 1.8), fitting), 2)
    return Look(font, width, height, staff_space, hide_empty_staves=dice.random() < 0.5)


@dataclass
class CaseSet:
    output: Path
    seed: int
    # By engraver and score: the reason. Kept on disk so that a resumed run makes the same choices.
    dropped: dict[str, str] = field(default_factory=dict)
    uses: Counter[Path] = field(default_factory=Counter)
    tried: set[tuple[str, Path]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.output.mkdir(parents=True, exist_ok=True)
        self.drop_list = self.output.with_name(f"{self.output.name}.dropped.json")
        if self.drop_list.exists():
            self.dropped = json.loads(self.drop_list.read_text())

    def add(self, engraver: Engraver, font: str, kind: str, scores: list[Path]) -> bool:
        """Add a case on the least used score that this engraver has not had and does not garble."""
        for path in sorted(scores, key=self.uses.__getitem__):
            if (engraver.name, path) not in self.tried:
                self.tried.add((engraver.name, path))
                if self._engrave(engraver, font, kind, path):
                    self.uses[path] += 1
                    return True
        return False

    def _engrave(self, engraver: Engraver, font: str, kind: str, path: Path) -> bool:
        name = case_name(engraver, font, path.stem)
        if name in self.dropped or (self.output / name).exists():
            return name not in self.dropped
        score = read_score_xml(path)
        cut_excerpt(score, BARS[kind])
        look = choose_look(score, font, random.Random(f"{self.seed} {name}"))
        try:
            write_case(score, engraver, look, self.output / name, {"texture": kind, "source_path": path.name})
        except (GarbledError, ProgramTimeoutError) as error:
            print(f"dropped {name}: {error}", flush=True)
            self.dropped[name] = str(error)
            self.drop_list.write_text(json.dumps(self.dropped, indent=2) + "\n")
            return False
        print(f"wrote {name}", flush=True)
        return True


def engrave(
    scores: Path, output: Path, /, *, split: Literal["dev", "held", "fresh"] = "dev", seed: int = 1, cases: int = 60
) -> None:
    """Engrave the openings of MusicXML scores as PDFs, each with its truth.

    A case whose page does not show its truth is dropped, noted in OUTPUT.dropped.json, and replaced from the same
    split. Run the same command again to resume. It needs mscore3, lilypond, rsvg-convert, woff2_decompress, Node.js,
    and `npm install` in tests/support.

    Args:
        scores: A folder of MusicXML or MXL files. Each name starts with its kind: lied, quartet, orchestra or psalm.
        output: The folder to put the cases in.
        split: The scores of each kind are dealt into three splits that share none.
        seed: For that deal.
        cases: How many, shared evenly among the engravers.
    """
    pools = {kind: deal_scores(scores, kind, split, seed) for kind in BARS}
    if not any(pools.values()):
        raise InputError(f"{scores}: has no scores for this split; their names start with {', '.join(BARS)}")
    case_set = CaseSet(output.resolve(), seed)
    for number in range(cases):
        turn, place = divmod(number, len(ENGRAVERS))
        engraver, kind = ENGRAVERS[place], KINDS[turn % len(KINDS)]
        font = engraver.fonts[turn % len(engraver.fonts)]
        if not case_set.add(engraver, font, kind, pools[kind]):
            print(f"no {kind} is left that {engraver.name} engraves faithfully", flush=True)
