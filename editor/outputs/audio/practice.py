"""Practice tracks: the whole score, with one part to the fore."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from scorewright.core.progress import report_progress
from scorewright.core.score.model import Score
from scorewright.editor.musescore.contents import content_of
from scorewright.editor.musescore.levels import Levels, measure
from scorewright.editor.musescore.program import Draft
from scorewright.editor.outputs.audio.mixing import Layer, peak_of_mix, write_mix
from scorewright.editor.outputs.audio.render import Renderer
from scorewright.editor.outputs.convert import OpenedScore

# While the part sounds, all the others together are at least this much quieter.
LEAD_DB = 9
# However faint the others were, they are turned down this much.
_LEAST_CUT_DB = 3
_PEAK_DB = -1
# The part counts as sounding where it is within this of its loudest.
_SOUNDING_DB = -30


def draft_practice_tracks(opened: OpenedScore, score: Score, targets: Mapping[int, Sequence[Path]]) -> list[Draft]:
    """`targets` are by the index of their part. Each part is rendered once, and the tracks are mixed from those."""
    renderer, others = Renderer(opened), [n for n in range(len(score.parts)) if n not in targets]
    groups = [[index] for index in targets]
    if others:
        groups.append(others)
    stems: list[tuple[Path, Levels]] = []
    for group in groups:
        report_progress(len(stems), len(groups) + len(targets), f"Rendering {opened.source.name}")
        wav = renderer.render(group).wav
        stems.append((wav, measure(wav)))
    drafts = []
    for n, (index, paths) in enumerate(targets.items()):
        part, (wav, levels) = score.parts[index], stems[n]
        report_progress(len(groups) + n, len(groups) + len(targets), f"Mixing the track for {part.id}")
        if levels.between().is_silent:
            opened.warnings.append(f"{part.id} makes no sound, so it has no practice track; `listen` says more")
            continue
        if levels.between().clips:
            opened.warnings.append(f"{part.id} clips even when alone; turn it down in the mixer")
        backing = stems[:n] + stems[n + 1 :]
        gain = _backing_gain(levels, [other for _, other in backing])
        layers: list[Layer] = [(wav, 1.0), *((path, gain) for path, _ in backing)]
        scale = _amplitude(_PEAK_DB) / peak_of_mix(layers)
        for path in paths:
            draft = opened.scratch / "tracks" / path.name
            write_mix(draft, [(stem, level * scale) for stem, level in layers])
            drafts.append(Draft(draft, path, content_of(draft)))
    return drafts


def _backing_gain(lead: Levels, backing: list[Levels]) -> float:
    sounding = np.flatnonzero(lead.peaks >= lead.peaks.max() * _amplitude(_SOUNDING_DB))
    own = float(lead.powers[sounding].sum())
    rest = sum(float(other.powers[sounding[sounding < len(other.powers)]].sum()) for other in backing)
    needed = float(np.sqrt(own / rest)) * _amplitude(-LEAD_DB) if rest else 1.0
    return min(needed, _amplitude(-_LEAST_CUT_DB))


def _amplitude(level_db: float) -> float:
    return float(10 ** (level_db / 20))
