"""What a listener would notice in a rendering, in numbers and by bar."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from scorewright.core.findings import Finding
from scorewright.core.progress import report_progress
from scorewright.core.ranges import format_ranges, runs_of
from scorewright.core.score.model import Part, Score
from scorewright.editor.musescore.levels import Levels, Stretch, measure
from scorewright.editor.outputs.audio.mixing import write_mix
from scorewright.editor.outputs.audio.render import Renderer, Rendering
from scorewright.editor.outputs.audio.report import Heard, PartLevel, StretchLevel
from scorewright.editor.outputs.convert import OpenedScore

_MOST_STRETCHES = 12
# A shorter silence in which nobody has notes is a general pause.
_LONG_SILENCE_S = 4


class _Played(NamedTuple):
    bar: int
    time: Stretch


def hear(
    opened: OpenedScore, score: Score, bars: range | None, parts: Sequence[int], audio: Path, by_part: bool
) -> Heard:
    """Writes the sound of `parts` together to `audio`. That is one rendering; `by_part` is one more a part."""
    renderer, wanted = Renderer(opened, bars), bars or range(1, len(score.bars) + 1)
    struck = {index: _bars_with_notes(score, score.parts[index]).intersection(wanted) for index in parts}
    playing = [index for index in parts if struck[index] and by_part]
    steps = 1 + len(playing) if len(playing) > 1 else 1
    report_progress(0, steps, "Rendering all parts together")
    rendering = renderer.render(parts)
    mix = measure(rendering.wav)
    played = [bar for bar in _timeline(rendering, mix.seconds) if bar.bar in wanted]
    start = played[0].time[0] if played else 0
    write_mix(audio, [(rendering.wav, 1.0)], start)
    size, whole = max(1, math.ceil(len(played) / _MOST_STRETCHES)), mix.between(start)
    stretches = [played[at : at + size] for at in range(0, len(played), size)]
    heard = Heard(
        seconds=round(mix.seconds - start, 1),
        peak_db=whole.peak_db,
        rms_db=whole.rms_db,
        over_time=[_stretch_level(stretch, mix, start) for stretch in stretches],
        resting=[score.parts[index].id for index in parts if not struck[index]],
        findings=_findings_in_mix(mix, played, wanted, set().union(*struck.values())),
    )
    for done, index in enumerate(playing, 1):
        part, levels = score.parts[index], mix
        if len(playing) > 1:
            report_progress(done, steps, f"Rendering {part.id} alone")
            levels = measure(wav := renderer.render([index]).wav)
            wav.unlink()
        own = [bar for bar in played if bar.bar in struck[index]]
        over_time = [round(levels.within(_times(stretch)).rms_db) for stretch in stretches]
        heard.parts.append(
            PartLevel(part.id, levels.between(start).peak_db, levels.within(_times(own)).rms_db, over_time)
        )
        heard.findings += _findings_in_part(part, levels, own)
    report_progress(steps, steps, "Done")
    return heard


def _bars_with_notes(score: Score, part: Part) -> set[int]:
    """A note that is only held on may have died away, and cue notes are not played."""
    return {
        bar.number
        for bar, _, _, event in score.events(part)
        if not event.cue and any(note.tied_from is None for note in event.notes)
    }


def _timeline(rendering: Rendering, seconds: float) -> list[_Played]:
    ends = [start for _, start in rendering.bar_starts[1:]] + [seconds]
    return [_Played(bar, (start, end)) for (bar, start), end in zip(rendering.bar_starts, ends, strict=False)]


def _times(played: Iterable[_Played]) -> list[Stretch]:
    return [bar.time for bar in played]


def _stretch_level(stretch: list[_Played], mix: Levels, start: float) -> StretchLevel:
    level = mix.within(_times(stretch))
    bars = ",".join(map(format_ranges, runs_of(bar.bar for bar in stretch)))
    return StretchLevel(bars, round(stretch[0].time[0] - start, 1), level.peak_db, level.rms_db)


def _findings_in_mix(mix: Levels, played: list[_Played], wanted: range, struck: set[int]) -> list[Finding]:
    findings = []
    rests: set[int] = set()
    for is_silent, group in groupby(played, lambda bar: mix.between(*bar.time).is_silent):
        run = list(group)
        if is_silent and (run[-1].time[1] - run[0].time[0] >= _LONG_SILENCE_S or len(run) == len(played)):
            rests.update(bar.bar for bar in run if bar.bar not in struck)
    unheard = {bar.bar for bar in played if bar.bar in struck and mix.between(*bar.time).is_silent}
    hint = "; check the mixer, and that MuseScore has a sound font" if mix.between().is_silent else ""
    for bars, cause in ((unheard, f"although there are notes{hint}"), (rests, "where no note starts")):
        if bars:
            findings.append(_finding("silence", bars, f"silence, {cause}"))
    if clipped := {bar.bar for bar in played if mix.between(*bar.time).clips}:
        findings.append(_finding("clipping", clipped, "the sound clips; turn the loudest parts down in the mixer"))
    if skipped := set(wanted) - {bar.bar for bar in played}:
        message = "playback never comes here; check the repeats, endings and jumps"
        findings.append(_finding("never_played", skipped, message))
    return findings


def _findings_in_part(part: Part, levels: Levels, own: list[_Played]) -> list[Finding]:
    if not (unheard := {bar.bar for bar in own if levels.between(*bar.time).is_silent}):
        return []
    if unheard == {bar.bar for bar in own}:
        message = f"{part.id} has notes but no sound; check its mute and volume in the mixer, and its instrument"
    else:
        message = (
            f"{part.id} has notes but no sound; they may be set not to play, or lie outside what its instrument sounds"
        )
    return [_finding("no_sound", unheard, message, part.id)]


def _finding(kind: str, bars: set[int], text: str, part: str | None = None) -> Finding:
    first, *later = sorted(bars)
    return Finding(text, first, severity="warning", kind=kind, source="playback", part=part, later_bars=tuple(later))
