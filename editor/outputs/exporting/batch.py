"""What an export job asks of each of its scores, and what the files are called."""

import re
from dataclasses import dataclass
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.musescore.contents import AUDIO_SUFFIXES, BRAILLE_SUFFIX, OUTPUT_SUFFIXES
from scorewright.editor.musescore.program import MuseScore, prepare_folder
from scorewright.editor.outputs.convert import OpenedScore, opening
from scorewright.editor.outputs.exporting.choice import ALL_PARTS, choose_parts
from scorewright.editor.outputs.exporting.export import Delivery, Replacing, check_formats, export_score, write_files
from scorewright.editor.outputs.exporting.parts import write_part

_DPI_RANGE = range(20, 601)
_OTHER_NAMES = {".braille": BRAILLE_SUFFIX, ".midi": ".mid"}


@dataclass(frozen=True)
class ExportOrder:
    sources: list[Path]
    folder: Path
    suffixes: list[str]
    # Where the user named the file, its name; else files are named after their score.
    stem: str | None = None
    parts: str | None = None
    practice: bool = False
    dpi: int | None = None
    force: bool = False

    @property
    def replacing(self) -> Replacing:
        return Replacing(self.force, tuple(self.sources))

    def check(self, musescore: MuseScore) -> None:
        if self.dpi is not None and self.dpi not in _DPI_RANGE:
            raise UsageError(f"dpi is {self.dpi}; give one from {_DPI_RANGE[0]} to {_DPI_RANGE[-1]}")
        if self.practice and not all(suffix.lower() in AUDIO_SUFFIXES for suffix in self.suffixes):
            raise UsageError(f"{self.folder}: practice tracks are audio; ask for {', '.join(AUDIO_SUFFIXES)}")
        check_formats(musescore, self.suffixes)
        prepare_folder(self.folder)

    def targets(self, source: Path, ending: str = "") -> list[Path]:
        return [self.folder / f"{self.stem or source.stem}{ending}{suffix}" for suffix in self.suffixes]


def parse_formats(text: str) -> list[str]:
    """The formats that `text` names, as suffixes."""
    typed = [f".{word}" for word in re.findall(r"[^\s,;.]+", text.lower())]
    suffixes = list(dict.fromkeys(_OTHER_NAMES.get(suffix, suffix) for suffix in typed))
    if not suffixes or not set(suffixes) <= set(OUTPUT_SUFFIXES):
        known = ", ".join(suffix[1:] for suffix in OUTPUT_SUFFIXES)
        raise UsageError(f"cannot export the formats {text!r}; choose from {known}")
    return suffixes


def export_one(musescore: MuseScore, source: Path, order: ExportOrder) -> Delivery:
    if order.parts is None and not order.practice:
        return export_score(musescore, source, order.targets(source), order.replacing, order.dpi)
    with opening(musescore, source, order.folder) as opened:
        return _export_parts(opened, order)


def _export_parts(opened: OpenedScore, order: ExportOrder) -> Delivery:
    score = read_mscz(opened.mscz)
    chosen = choose_parts(score, ALL_PARTS if order.parts is None else order.parts, str(opened.source))
    is_named = order.stem is not None and len(chosen) == 1
    ending = "-practice" if order.practice else ""
    targets = {n: order.targets(opened.source, "" if is_named else f"-{score.parts[n].id}{ending}") for n in chosen}
    order.replacing.check([target for own in targets.values() for target in own])
    if order.practice:
        from scorewright.editor.outputs.audio.practice import draft_practice_tracks

        return order.replacing.deliver(draft_practice_tracks(opened, score, targets), opened.warnings)
    parts = {write_part(opened, score, index): own for index, own in targets.items()}
    return write_files(opened, parts, order.replacing, order.dpi)
