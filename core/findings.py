"""The one type for whatever is said about a score: a plan's errors, doubts, differences from the page, remarks."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

from scorewright.core.ranges import format_ranges, name_bars

# An error stops a build. A warning asks for a look at the music. A note is worth knowing, and asks for nothing.
Severity = Literal["error", "warning", "note"]
# plan: its own checks. writer: a doubt or a misprint that stands in the plan or the score. reader: what made the draft.
# proofreader: the comparison with the page. musescore: the comparison with the built file.
# playback: its rendered sound.
Source = Literal["plan", "writer", "reader", "proofreader", "musescore", "playback"]

MAX_LISTED = 60


@dataclass(frozen=True)
class OtherReading:
    """What a doubted staff's bar may be instead."""

    # What differs, in words.
    change: str
    # The whole of that staff's bar, as a plan writes it.
    voices: tuple[str, ...]

    @property
    def text(self) -> str | list[str]:
        return list(self.voices) if len(self.voices) > 1 else self.voices[0]


@dataclass(frozen=True)
class Finding:
    # The message without its place. It is for whoever writes the plan, so it may quote the plan's code.
    detail: str
    # By position, from 1.
    bar: int | None = None
    staff_id: str | None = None
    voice: int | None = None
    token: str | None = None
    severity: Severity = "error"
    _: KW_ONLY
    kind: str = "plan"
    source: Source = "plan"
    # For a musician, where `detail` has plan code in it.
    plain: str = ""
    # From 1 at the top of the full score.
    staff: int | None = None
    # Where it concerns a whole part: its number from 1, or its id.
    part: int | str | None = None
    # Where in the bar, such as "voice 2, note 3".
    within: str = ""
    # The further bars that it casts doubt on.
    later_bars: tuple[int, ...] = ()
    # The page's id, and left,top,right,bottom in percent of that page, as `view` takes them.
    page: str = ""
    region: str = ""
    # Below 1 where it rests on unclear ink. For the reader's doubt of a scanned bar, the chance that a note is wrong.
    certainty: float = 1.0
    # The likeliest first.
    readings: tuple[OtherReading, ...] = ()
    # What a dismissal names. It changes with the bar's music, so that the dismissal lapses then.
    id: str = ""
    # Its bars as MuseScore numbers them, such as "bars 3-4", and its staff's name. The account fills them in.
    shown_bars: str = ""
    staff_name: str = ""

    @property
    def place(self) -> str:
        if self.page and not self.bar:
            return f"page {self.page}, region {self.region}" if self.region else f"page {self.page}"
        pieces = [
            name_bars(set(self.named_bars)) if self.bar else "",
            self.staff_id or "",
            f"voice {self.voice}" if self.voice else "",
            f"`{self.token}`" if self.token else "",
            self.within,
        ]
        return ", ".join(filter(None, pieces)) or ("header" if self.source == "plan" else "")

    @property
    def message(self) -> str:
        return f"{self.place}: {self.detail}" if self.place else self.detail

    @property
    def bars(self) -> tuple[int, ...]:
        return (self.bar, *self.later_bars) if self.bar else ()

    @property
    def named_bars(self) -> tuple[int, ...]:
        """The bars that its place names. A difference from the page is placed where it starts."""
        return self.bars[:1] if self.source == "proofreader" and self.needs_a_look else self.bars

    @property
    def musicians_place(self) -> str:
        if not self.shown_bars:
            return f"Page {self.page}" if self.page else ""
        return ", ".join(filter(None, [self.shown_bars[0].upper() + self.shown_bars[1:], self.staff_name]))

    @property
    def musicians_message(self) -> str:
        """The message with no plan code, ids or region figures."""
        text, place = self.plain or self.detail, self.musicians_place
        return f"{place}: {text}" if place else text[:1].upper() + text[1:]

    @property
    def in_musescore(self) -> str:
        """Its bars' numbers in MuseScore, where those are not their positions."""
        return "" if self.shown_bars == name_bars(set(self.named_bars)) else self.shown_bars

    @property
    def needs_a_look(self) -> bool:
        return self.severity != "note"

    def __str__(self) -> str:
        return f"{self.severity}: {self.message}"

    def as_record(self) -> dict[str, Any]:
        """The finding as JSON results show it. Empty fields are left out, to save an agent's tokens."""
        names = ("bar", "staff", "kind", "severity", "source", "message", "certainty")
        optional = ("id", "part", "staff_id", "voice", "token", "page", "region", "in_musescore")
        record = {name: getattr(self, name) for name in (*names, *optional) if name in names or getattr(self, name)}
        if self.source == "playback":
            return record | {"bars": format_ranges(self.bars), "part": self.part}
        return record | {"bars": format_ranges(self.bars)} if self.later_bars else record


def most_pressing(findings: Iterable[Finding]) -> tuple[list[Finding], int]:
    """At most `MAX_LISTED` findings, by severity and then by bar, and the number left out."""
    ranks = get_args(Severity)
    ordered = sorted(dict.fromkeys(findings), key=lambda finding: (ranks.index(finding.severity), finding.bar or 0))
    return ordered[:MAX_LISTED], len(ordered[MAX_LISTED:])


def describe(findings: Iterable[Finding]) -> list[str]:
    listed, unlisted = most_pressing(findings)
    lines = [str(finding) for finding in listed]
    if unlisted:
        lines.append(f"and {unlisted} more; mend these first")
    return lines
