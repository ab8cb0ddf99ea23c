"""The reader's remarks as findings, each with its page, its bar and its staff."""

from dataclasses import replace

from scorewright.core.findings import Finding
from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Direction, Score
from scorewright.omr.assemble.common.model import WorkingPage
from scorewright.omr.assemble.doubts.readings import other_readings
from scorewright.omr.assemble.doubts.scanned_bars import DoubtedBar
from scorewright.omr.model.symbols import Box

# A symbol further than this from every staff belongs to no bar.
MAX_DISTANCE = 6
# The margin around a finding's region, so that its picture shows where it is.
REGION_ROOM_PERCENT = 5


def findings_of(page: WorkingPage, score: Score) -> list[Finding]:
    """One finding for each distinct remark on a staff's bar. A warning is also put in the score, as a doubt."""
    findings: dict[Finding, Box] = {}
    for box, message, own_row, kind, severity in page.remarks:
        finding = Finding(message, severity=severity, kind=kind, source="reader", page=page.id)
        row = own_row or page.nearest_row(box.x, box.y)
        if own_row or row.distance(box.y) < MAX_DISTANCE:
            bar = row.system.bar_at(box.x if box.width < row.box.width else box.left)
            finding = replace(finding, bar=bar.number, staff=row.staff + 1)
        findings[finding] = box.joined(findings.get(finding, box))
    for finding in findings:
        if finding.needs_a_look and finding.bar and finding.staff:
            directions = score.bars[finding.bar - 1].staves[finding.staff - 1].directions
            if (doubt := Direction(0, Mark("doubt", finding.detail))) not in directions:
                directions.append(doubt)
    return [replace(finding, region=_region(page, box)) for finding, box in findings.items()]


def with_readings(findings: list[Finding], doubted: list[DoubtedBar], score: Score) -> list[Finding]:
    """Give the doubts of scanned bars their chances and next-best readings, once `score` has become the plan."""
    found = {
        (each.suspects[0].bar.number, each.suspects[0].row.staff + 1, each.remark.message): each for each in doubted
    }
    return [
        replace(finding, certainty=round(own.chance, 2), readings=other_readings(score, own.suspects))
        if (own := found.get((finding.bar or 0, finding.staff or 0, finding.detail)))
        else finding
        for finding in findings
    ]


def _region(page: WorkingPage, box: Box) -> str:
    sides = zip(box, (page.width, page.height) * 2, (-1, -1, 1, 1), strict=True)
    return ",".join(
        str(min(max(round(100 * side / size + way * REGION_ROOM_PERCENT), 0), 100)) for side, size, way in sides
    )
