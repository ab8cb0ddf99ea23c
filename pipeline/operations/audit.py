"""Checking the instruments of a saved score."""

from dataclasses import dataclass
from pathlib import Path

from scorewright.core.findings import Finding
from scorewright.editor.live.sync import catch_up_with_editor
from scorewright.editor.mscx.file import load_file
from scorewright.editor.outputs.audit import PartReport, audit_parts, stated_parts
from scorewright.pipeline.inputs.any_score import read_any_score
from scorewright.pipeline.results import Result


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
    file = load_file(input_path, any_format=True)
    parts, findings = audit_parts(file, stated_parts(file), read_any_score(input_path).score)
    return Audit(status="needs_review" if findings else "pass", parts=parts, findings=findings)
