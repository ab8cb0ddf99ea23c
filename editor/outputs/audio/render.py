"""Rendering a score, or some of it, at its true level."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from scorewright.core.storage.archive import read_score_xml
from scorewright.core.storage.files import write_atomically
from scorewright.editor.musescore.contents import POSITIONS_SUFFIX
from scorewright.editor.outputs.audio.selection import sound_only_bars, sound_only_parts
from scorewright.editor.outputs.convert import OpenedScore
from scorewright.editor.outputs.copies import changed_copy

# MuseScore 3 would bring every file up to full level, which hides both a faint part and clipping.
_MUSESCORE_3_SETTINGS = "[export]\naudio\\normalize=false\n"


@dataclass(frozen=True)
class Rendering:
    wav: Path
    # Each bar as it is played, repeats included: its number, and when it starts, in seconds.
    bar_starts: list[tuple[int, float]]


class Renderer:
    """Renders an opened score into its scratch folder. All renderings share one time line."""

    def __init__(self, opened: OpenedScore, bars: range | None = None) -> None:
        self.opened, self.bars, self._numbers = opened, bars, count()

    def render(self, parts: Container[int] | None = None) -> Rendering:
        """`parts` are indexes; None is all."""
        copy = self.opened.scratch / f"sound-{next(self._numbers)}.mscz"
        # A multi-bar rest would have one position for all its bars.
        with changed_copy(self.opened.mscz, copy, {"createMultiMeasureRests": 0}) as file:
            if parts is not None:
                sound_only_parts(file, parts)
            if self.bars:
                sound_only_bars(file, self.bars)
        wav, positions = copy.with_suffix(".wav"), copy.with_suffix(POSITIONS_SUFFIX)
        self.opened.musescore.write_all([(copy, wav), (copy, positions)], options=self._options)
        events = read_score_xml(positions).iterfind("events/event")
        return Rendering(wav, [(int(e.attrib["elid"]) + 1, float(e.attrib["position"]) / 1000) for e in events])

    @cached_property
    def _options(self) -> list[str | Path]:
        if self.opened.musescore.major_version() != 3:
            return []
        folder = self.opened.scratch / "settings"
        write_atomically(folder / "MuseScore" / "MuseScore3.ini", _MUSESCORE_3_SETTINGS)
        return ["-c", folder]
