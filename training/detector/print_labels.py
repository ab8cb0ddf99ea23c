"""Labels scans of real print with what several views agree on, most of all in the bars that are known to be sound."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from benchmarks.musicxml import ScoreFile
from benchmarks.scoring.notes import NoteComparison
from scorewright.core.errors import InputError
from scorewright.core.musicxml.write import write_musicxml
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.store import plan_from_document
from scorewright.core.storage.files import write_atomically
from scorewright.ingest.arrays import Gray
from scorewright.ingest.layout.model import System
from scorewright.ingest.preparing.decode import inspect_source, read_source_page
from scorewright.ingest.preparing.page import laid_out
from scorewright.omr.assemble.piece import assemble
from scorewright.omr.model.reading import Reading
from scorewright.omr.model.symbols import Box
from scorewright.omr.scan.network.candidates import distinct, presence
from scorewright.omr.scan.network.classes import HEADS, MASKS, NUMERALS, PEAKS
from scorewright.omr.scan.network.detections import Detections, Peak
from scorewright.omr.scan.page import read_symbols
from training.detector.consensus import agreed_detections
from training.detector.glyph_shapes import Picture
from training.detector.tile import Label

# The least `presence` of a labelled symbol and the least chance of each of its choices: in a sound bar, and elsewhere.
IN_SOUND_BARS, ELSEWHERE = (0.68, 0.72), (0.93, 0.95)
# What has less is labelled as paper.
MOST_OF_NOTHING = 0.25
STORED_PIXELS_A_SPACE = 22
# How far a bar reaches beyond the page's outer staves.
MARGIN_SP = 8
_HEAD_CHOICES = ("name", "up", "down", "on-line", "ledgers", "small")
_TIP_CHOICES = ("lean", "hooks", "beam-left", "beam-right", "slash")


@dataclass
class LabelledPage:
    """Places and sizes are in the page's usual staff space."""

    # At `STORED_PIXELS_A_SPACE`.
    ink: Picture
    # As the network gives them.
    masks: Picture
    labels: list[Label]
    # Peaks that may be symbols or not, and the bars in which a symbol may have been missed.
    unsure: list[Label]
    unsound: list[Box]
    # The middle of each staff, and its own space.
    staves: list[tuple[float, float]]


def write_labelled_pages(scans: Iterable[Path], folder: Path) -> None:
    """Write one file for each picture. Those that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    for scan in scans:
        target = folder / f"{scan.parent.name}-{scan.stem}.pickle"
        if not target.exists():
            write_atomically(target, pickle.dumps(list(label_scan(scan))))


def load_labelled_pages(folder: Path) -> list[LabelledPage]:
    return [page for path in sorted(folder.glob("*.pickle")) for page in pickle.loads(path.read_bytes())]


def label_scan(scan: Path) -> Iterator[LabelledPage]:
    """A MusicXML file of the same name beside the picture is its truth."""
    _, pages = laid_out(read_source_page(scan, inspect_source(scan, None), 1, None))
    for page, layout in pages:
        if staves := [staff for system in layout.systems for staff in system.staves]:
            detections = agreed_detections(page.image, staves)
            try:
                yield _labelled(page.image, layout.systems, detections, scan.with_suffix(".musicxml"))
            except InputError as error:
                print(f"{scan} is left out: {error}")


def _labelled(image: Gray, systems: list[System], detections: Detections, truth: Path) -> LabelledPage:
    space = detections.space
    # Reading corrects some names in the peaks themselves, such as a half note's head that has no stem.
    symbols = read_symbols(detections, image, systems, "scan", 1.75 / space)
    reading = assemble([symbols])
    wrong = _unlike_truth(reading, truth) if truth.exists() else _not_adding_up(reading)
    unsound = [Box(*(side / space for side in box)) for box in _boxes(reading.systems["scan"], wrong)]
    heads = np.array([(g.box.x / space, g.box.y / space) for g in symbols.glyphs if g.name in HEADS]).reshape(-1, 2)
    labels, unsure = [], []
    for kind in PEAKS:
        peaks = detections.peaks[kind]
        kept = set(distinct(peaks) if kind == "glyph" else peaks)
        for peak in peaks:
            is_sound = not any(box.left < peak.x < box.right and box.top < peak.y < box.bottom for box in unsound)
            least, least_chance = IN_SOUND_BARS if is_sound else ELSEWHERE
            is_dropped = (
                kind == "glyph" and peak.name in HEADS and not (abs(heads - (peak.x, peak.y)) < 0.6).all(1).any()
            )
            if _presence(kind, peak) > least and peak in kept and not is_dropped:
                labels.append(_label(kind, peak, least_chance))
            elif _presence(kind, peak) > MOST_OF_NOTHING:
                unsure.append(Label(kind, peak.x, peak.y))
    zoom = STORED_PIXELS_A_SPACE / space
    ink = 255 - cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    staves = [((s.top + s.bottom) / 2 / space, s.space / space) for system in systems for s in system.staves]
    return LabelledPage(ink, np.stack([detections.masks[name] for name in MASKS]), labels, unsure, unsound, staves)


def _presence(kind: str, peak: Peak) -> float:
    if kind.startswith("curve"):
        return min(2 * peak.strength, 1)
    return presence(peak, "name" if kind == "glyph" else "lean")


def _label(kind: str, peak: Peak, least_chance: float) -> Label:
    # Nothing checks which digit a fingering is.
    if kind.startswith("curve") or (kind == "glyph" and peak.name in NUMERALS):
        return Label(kind, peak.x, peak.y)
    choices: dict[str, int] = {}
    for choice in _TIP_CHOICES if kind == "tip" else _HEAD_CHOICES if peak.name in HEADS else ("name",):
        # That it is a symbol is settled, so "nothing" takes no share.
        first = int(choice in ("name", "lean"))
        chances = peak.chances[choice][first:]
        if chances.max() > least_chance * chances.sum():
            choices[choice] = first + int(chances.argmax())
    return Label(kind, peak.x, peak.y, choices, *((peak.width, peak.height) if kind == "glyph" else (1, 1)))


def _not_adding_up(reading: Reading) -> set[tuple[int, int]]:
    """Bars and staves, each from 1."""
    doubts = (each for each in reading.findings if each.needs_a_look and each.kind not in ("marks", "words"))
    return {(each.bar, each.staff) for each in doubts if each.bar and each.staff}


def _unlike_truth(reading: Reading, truth: Path) -> set[tuple[int, int]]:
    score = compile_plan(plan_from_document(reading.plan, "plan")[0], None).score
    comparison = NoteComparison(ScoreFile(truth).xml, etree.fromstring(write_musicxml(score).encode()))
    right = {(pair.result_bar, pair.result_staff) for pair in comparison.pairs if pair.truth.notes == pair.result.notes}
    return {(bar + 1, n + 1) for n, staff in enumerate(comparison.result) for bar in range(len(staff))} - right


def _boxes(systems: list[System], bars: set[tuple[int, int]]) -> Iterator[Box]:
    """Each reaches halfway to the staves above and below."""
    staves = [staff for system in systems for staff in system.staves]
    middles = [(above.bottom + below.top) / 2 for above, below in pairwise(staves)]
    edges = [staves[0].top - MARGIN_SP * staves[0].space, *middles, staves[-1].bottom + MARGIN_SP * staves[-1].space]
    most, number, first = max(len(system.staves) for system in systems), 1, 0
    for system in systems:
        for bar in system.bars:
            wrong = {staff for each, staff in bars if each == number}
            for n in range(len(system.staves)):
                # Where a system leaves staves out, their numbers do not say which is meant.
                if n + 1 in wrong or (wrong and len(system.staves) < most):
                    yield Box(bar.left, edges[first + n], bar.right, edges[first + n + 1])
            number += bar.count
        first += len(system.staves)
