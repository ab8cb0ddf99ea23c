"""A summary of what a plan has so far, for labelling views of its pages."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.notation.marks import OCTAVE_SHIFTS
from scorewright.core.notation.signs import parse_key
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.staff_texts import read_staff_texts
from scorewright.core.plan.store import read_plan
from scorewright.core.score.model import Score


@dataclass(frozen=True)
class OutlineStaff:
    id: str
    part_id: str
    part_name: str
    instrument: str


@dataclass(frozen=True)
class Outline:
    staves: list[OutlineStaff]
    # (bar, staff), both from 1.
    written: set[tuple[int, int]]
    bar_count: int
    score: Score

    def in_force(self, bar: int) -> str:
        """The metre, keys, clefs and 8va lines that the plan brings into `bar`."""
        before = self.score.bars[: bar - 1]
        clefs = [str(clef) for part in self.score.parts for clef in part.clefs]
        keys, octaves = ["0"] * len(clefs), [""] * len(clefs)
        for earlier in self.score.bars[:bar]:
            for staff, staff_bar in enumerate(earlier.staves):
                for onset, mark in staff_bar.directions:
                    if earlier.number == bar and onset:
                        break
                    if mark.name == "clef":
                        clefs[staff] = mark.value
                    elif mark.name == "key":
                        keys[staff] = str(parse_key(mark.value))
                    elif mark.name in OCTAVE_SHIFTS:
                        octaves[staff] = f" under {mark.name}"
                    elif mark.name == "8-end":
                        octaves[staff] = ""
        if not (bars := self.score.bars[:bar]) or not (before or bars[0].shows_metre):
            return ""
        shared = f", key {keys[0]}" if len(set(keys)) == 1 else ""
        staves = (
            f"{staff.id} {clefs[n]}{'' if shared else f' key {keys[n]}'}{octaves[n]}"
            for n, staff in enumerate(self.staves)
        )
        return f"{bars[-1].metre}{shared}; {', '.join(staves)}"


def read_outline(plan_path: Path) -> Outline | None:
    if not plan_path.is_file():
        return None
    plan, _ = read_plan(plan_path)
    score = compile_plan(plan, focus=()).score
    staves = [
        OutlineStaff(staff_id, part.id, part.name, part.instrument.name)
        for part in score.parts
        for staff_id in part.staff_ids
    ]
    written = {(bar, staff + 1) for bar, row in read_staff_texts(plan, score.parts, []).by_bar.items() for staff in row}
    return Outline(staves, written, len(score.bars), score)
