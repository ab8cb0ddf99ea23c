"""Making an empty score from a short specification."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorewright.core.errors import PlanError, UsageError
from scorewright.core.findings import describe
from scorewright.core.musicxml.write import write_musicxml
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.seed import read_seed, seed_plan
from scorewright.core.progress import cancelled_by
from scorewright.core.storage.files import hidden_folder, write_atomically
from scorewright.editor.actions.identity import TARGET_TAG
from scorewright.editor.edits.gate import claim
from scorewright.editor.outputs.building.build import build_mscz
from scorewright.pipeline.results import Result
from scorewright.pipeline.steps.building import musescore_if_any


@dataclass(kw_only=True)
class Created(Result):
    mscz_path: Path
    title: str
    measures: int
    time: dict[str, int]
    parts: list[dict[str, Any]]
    # Edits that a live editor must still make to get the instruments right: none, since the file has them.
    instrument_steps: list[dict[str, Any]]
    internal_musicxml: Path
    # What an action list must match before it may change this score.
    target: dict[str, Any]
    # Where a replaced file is kept.
    notes: list[str]

    def text(self) -> str:
        names = ", ".join(part["name"] for part in self.parts)
        summary = f"{self.mscz_path}: {self.measures} empty bars for {names}; target id {self.target['targetId']}"
        return "\n".join([summary, *self.notes])


def create_score(
    specification: dict[str, Any], *, output_path: Path, force: bool = False, musescore: str | None = None
) -> Created:
    """Make an empty MSCZ with the right instruments and a private target id.

    Args:
        specification: {title, measures, time: {beats, beat_type}, key_fifths (concert), tempo_bpm, parts: [{name,
            instrument_id, clefs?}]}. In a shell: a file, - for stdin, or the JSON.
        output_path: An .mscz file.
        force: Replace a file that is not ours; the old one is kept.
        musescore: MuseScore's path or command.
    """
    if output_path.suffix.lower() != ".mscz":
        raise UsageError(f"{output_path}: an empty score is an .mscz file; end the name so")
    output = claim(output_path, force=force)
    seed = read_seed(specification)
    compiled = compile_plan(seed_plan(seed))
    if compiled.errors:
        raise PlanError("the specification cannot be built; mend what is listed", describe(compiled.errors))
    score, target_id = compiled.score, secrets.token_hex(16)
    built = build_mscz(score, output, musescore_if_any(musescore), {TARGET_TAG: target_id})
    as_musicxml = hidden_folder(output_path.absolute().parent) / f"{output_path.stem}.musicxml"
    with cancelled_by(None):
        write_atomically(as_musicxml, write_musicxml(score), like=output_path)
    return Created(
        mscz_path=output_path,
        title=seed.title,
        measures=seed.measures,
        time=seed.time.model_dump(),
        parts=[
            {"name": p.name, "instrument": p.instrument.name, "sound": p.instrument.sound, "staves": len(p.clefs)}
            for p in score.parts
        ],
        instrument_steps=[],
        notes=[*output.notes, *(finding.detail for finding in built.findings)],
        internal_musicxml=as_musicxml,
        target={
            "targetId": target_id,
            "scoreName": output_path.stem,
            "title": seed.title,
            "numMeasures": seed.measures,
            "numStaves": score.staff_count,
        },
    )
