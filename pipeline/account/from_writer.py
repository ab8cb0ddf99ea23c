"""The doubts and the notes of misprints that stand in a plan or a score."""

from collections.abc import Iterator, Mapping
from textwrap import shorten

from scorewright.core.findings import Finding
from scorewright.core.score.model import Score
from scorewright.omr.verify.evidence.written import Place

Texts = Mapping[Place, list[str]]
# Longer, it would crowd the music.
MAX_RED_TEXT = 200


def red_text(finding: Finding) -> str:
    """The text with which a finding is written over its bar."""
    text = finding.plain or finding.detail if finding.bar else finding.musicians_message
    return shorten(text, MAX_RED_TEXT, placeholder="…")


def texts_in(score: Score, name: str) -> dict[Place, list[str]]:
    """The texts of the directions named "doubt" or "misprint", by place."""
    return {
        (bar.number, staff): texts
        for bar in score.bars
        for staff, staff_bar in enumerate(bar.staves)
        if (texts := [" ".join(mark.value.split()) for _, mark in staff_bar.directions if mark.name == name])
    }


def written_findings(score: Score, doubts: Texts, misprints: Texts) -> Iterator[Finding]:
    ids = score.staff_ids
    for (bar, staff), texts in doubts.items():
        for text in texts:
            yield Finding(text, bar, ids[staff], severity="warning", kind="doubt", source="writer", staff=staff + 1)
    for (bar, staff), texts in misprints.items():
        text = f"misprint: {'; '.join(texts)}"
        yield Finding(text, bar, ids[staff], severity="note", kind="misprint", source="writer", staff=staff + 1)
