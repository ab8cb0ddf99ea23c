"""What was heard. Levels are in dBFS, and times in seconds from the start of the audio file."""

from dataclasses import dataclass, field

from scorewright.core.findings import Finding


@dataclass(frozen=True)
class StretchLevel:
    bars: str
    start_s: float
    peak_db: float
    rms_db: float


@dataclass(frozen=True)
class PartLevel:
    part: str
    peak_db: float
    # Over the bars in which it has notes.
    rms_db: float
    # One for each stretch of the whole.
    rms_over_time: list[int]


@dataclass(kw_only=True)
class Heard:
    seconds: float
    peak_db: float
    rms_db: float
    over_time: list[StretchLevel]
    parts: list[PartLevel] = field(default_factory=list)
    # Parts with no notes in these bars.
    resting: list[str] = field(default_factory=list)
    findings: list[Finding]
