"""How loud an audio file is, moment by moment. Files are read in blocks, so an hour takes no more memory."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

# What silence is reported as, since JSON has no infinity.
FLOOR_DB = -120.0
# A lone piano note at pppp peaks above this, and the last of a reverberation below.
SILENT_DB = -75.0
# MuseScore 3 normalises to 0.99, which is not clipping.
CLIPPING_LEVEL = 0.995
WINDOW_FRAMES = 512
BLOCK_FRAMES = 64 * WINDOW_FRAMES
_TIMING_ERROR_S = 0.002

Samples = NDArray[np.float32]
# From and to, in seconds.
Stretch = tuple[float, float]


@dataclass(frozen=True)
class Level:
    peak_db: float
    rms_db: float
    clips: bool

    @property
    def is_silent(self) -> bool:
        return self.peak_db < SILENT_DB


@dataclass(frozen=True)
class Levels:
    rate: int
    frames: int
    # For each window, over all channels: the largest sample and the mean square.
    peaks: Samples
    powers: Samples
    # The mean of all samples, which for any real sound is near 0.
    offset: float

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    def between(self, start: float = 0, end: float | None = None) -> Level:
        return self.within([(start, self.seconds if end is None else end)])

    def within(self, stretches: Iterable[Stretch]) -> Level:
        chosen = np.zeros(len(self.peaks), bool)
        for start, end in stretches:
            chosen[self._window_at(start) : self._window_at(end)] = True
        if not chosen.any():
            return Level(FLOOR_DB, FLOOR_DB, False)
        peak = float(self.peaks[chosen].max())
        return Level(decibels(peak), decibels(math.sqrt(self.powers[chosen].mean())), peak >= CLIPPING_LEVEL)

    def _window_at(self, seconds: float) -> int:
        """The window in which a note starts goes with that note's bar, and not the bar before."""
        if seconds >= self.seconds:
            return len(self.peaks)
        return max(0, int((seconds - _TIMING_ERROR_S) * self.rate / WINDOW_FRAMES))


def decibels(amplitude: float) -> float:
    return round(max(20 * math.log10(amplitude), FLOOR_DB), 1) + 0.0 if amplitude else FLOOR_DB


def blocks_of(file: soundfile.SoundFile) -> Iterator[Samples]:
    """Frames by channels, from where the file stands. The length in an MP3's header is a guess, so it is not used."""
    while len(block := file.read(BLOCK_FRAMES, dtype="float32", always_2d=True)):
        yield block


def measure(path: Path) -> Levels:
    peaks, powers, frames = [np.zeros(0, np.float32)], [np.zeros(0, np.float32)], 0
    total = 0.0
    with soundfile.SoundFile(path) as file:
        for block in blocks_of(file):
            padded = np.pad(block, ((0, -len(block) % WINDOW_FRAMES), (0, 0)))
            windows = padded.reshape(-1, WINDOW_FRAMES * file.channels)
            peaks.append(np.abs(windows).max(axis=1))
            powers.append(np.square(windows).mean(axis=1))
            frames, total = frames + len(block), total + float(block.mean(axis=1).sum())
        return Levels(file.samplerate, frames, np.concatenate(peaks), np.concatenate(powers), total / max(frames, 1))
