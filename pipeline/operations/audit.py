"""Checking the instruments of a saved score."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.findings import Finding
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.mscx.file import load_file
from scorewright.editor.outputs.audit import audit_parts
from scorewright.editor.outputs.stated_parts import stated_parts
from scorewright.pipeline.inputs.any_score import read_any_score
from scorewright.pipeline.results import Result


@dataclass(frozen=True)
class PartReport:
    name: str
    # What the name, sound and program add up to.
    instrument: str | None
    sound: str | None
    program: int | None
    semitones: int


@dataclass(kw_only=True)
class Audit(Result):
    parts: list[PartReport]
    findings: list[Finding]

    def text(self) -> str:
        parts = (f"{n}. {part.name or '(no name)'}: {part.instrument or '?'}" for n, part in enumerate(self.parts, 1))
        findings = [finding.message for finding in self.findings]
        return "\n".join([*parts, "", *(findings or ["Every part sounds as it is named."])])


def instrument_audit(input_path: Path) -> Audit:
    """Check that each part of a saved score has the sound, transposition and range of its name.

    Args:
        input_path: An MSCZ or MusicXML file.
    """
    catch_up_with_editor(input_path)
    audited = audit_parts(stated_parts(load_file(input_path, any_format=True)), read_any_score(input_path).score)
    findings = [each for part in audited for each in part.findings]
    parts = [
        PartReport(
            " ".join(part.stated.name.split()),
            part.instrument.name if part.instrument else None,
            part.stated.sound or None,
            part.stated.program,
            part.stated.transposition.chromatic,
        )
        for part in audited
    ]
    return Audit(status="needs_review" if findings else "pass", parts=parts, findings=findings)
