"""What was not understood, each with its page, its bar and its staff."""

from dataclasses import replace

from scorewright.core.findings import Finding
from scorewright.core.score.marks import Mark
from scorewright.core.score.model import Direction, Score
from scorewright.omr.assemble.phrases import phrases_of
from scorewright.omr.assemble.sheet import Sheet
from scorewright.omr.symbols import ACCIDENTALS, FLAGS, HEADS, RESTS, UNKNOWN, Box

# Further from every staff, a symbol is no part of the music.
MAX_DISTANCE = 6
MAX_QUOTED = 80
# Around a finding, so that its picture shows where it is.
REGION_ROOM_PERCENT = 5
_NOTE_SYMBOLS = {*HEADS, *RESTS, *FLAGS, *ACCIDENTALS}


def remark_on_leftovers(sheet: Sheet) -> None:
    for glyph in sheet.glyphs:
        box = glyph.box
        row = sheet.nearest_row(box.x, box.y)
        distance = row.distance(box.y)
        if glyph.name == UNKNOWN and distance < MAX_DISTANCE:
            sheet.remark(box, "an unknown symbol is left out", row if distance < 1 else None)
        elif glyph.name in _NOTE_SYMBOLS and distance < MAX_DISTANCE:
            sheet.remark(
                box, f"a symbol ({glyph.name}) that belongs to no note is left out", row if distance < 2 else None
            )
        elif glyph.name not in (UNKNOWN, "decoration", "dot") and distance < MAX_DISTANCE and "paren" not in glyph.name:
            sheet.remark(box, f"a symbol ({glyph.name}) that belongs to no note is left out")
    if phrases := [phrase for phrase in phrases_of(sheet.words) if not phrase.text.isdecimal()]:
        text = " / ".join(phrase.text for phrase in phrases)
        sheet.remark(phrases[0].box, f"words apart from the music are left out: {text[:MAX_QUOTED]!r}")


def findings_of(sheet: Sheet, score: Score) -> list[Finding]:
    """Those that cast doubt on notes are put in the score too."""
    findings = []
    for box, message, doubted, kind, severity in dict.fromkeys(sheet.remarks):
        row = doubted or sheet.nearest_row(box.x, box.y)
        is_placed = row.distance(box.y) < MAX_DISTANCE
        bar = row.system.measure_at(box.x if box.width < row.box.width else box.left).number
        finding = Finding(
            message, severity=severity, kind=kind, source="reader", page=sheet.id, region=_region(sheet, box)
        )
        findings.append(replace(finding, bar=bar, staff=row.staff + 1) if is_placed else finding)
        if doubted:
            directions = score.bars[bar - 1].staves[row.staff].directions
            if (doubt := Direction(0, Mark("doubt", message))) not in directions:
                directions.append(doubt)
    return findings


def _region(sheet: Sheet, box: Box) -> str:
    sides = zip(box, (sheet.width, sheet.height) * 2, (-1, -1, 1, 1), strict=True)
    return ",".join(
        str(min(max(round(100 * side / size + way * REGION_ROOM_PERCENT), 0), 100)) for side, size, way in sides
    )
