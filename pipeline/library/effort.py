"""How much checking a score needs, in points. One is the proofreading of a bar that nothing speaks against."""

from scorewright.core.ranges import name_bars
from scorewright.ingest.piece import Piece
from scorewright.pipeline.library.records import Outcome
from scorewright.pipeline.proofreading.checked import Checked

# A convention for ranking, not a measure of time.
DOUBT_POINTS = 5
UNREAD_PAGE_POINTS = 100


def outcome_of_pages(piece: Piece, remarks: list[str]) -> Outcome:
    """There are no notes yet, so it is the layout that needs checking."""
    unread = sum(page.lacks_bars for page in piece.pages)
    effort = UNREAD_PAGE_POINTS * unread + DOUBT_POINTS * sum(len(page.doubts) for page in piece.pages)
    return Outcome("prepared", effort, "", len(piece.pages), piece.bar_count, unread_pages=unread, remarks=remarks)


def outcome_of_plan(checked: Checked, is_draft: bool, concerns: list[str], notes: list[str]) -> Outcome:
    """`concerns` belong to no bar and count as doubts; `notes` are only told."""
    evidence = checked.evidence
    doubted = {bar for bar, standing in checked.standings.items() if standing == "doubted"}
    unchecked = {bar for bar, standing in checked.standings.items() if standing == "unchecked"}
    # A scan's draft is checked against the very symbols that it was made from, which confirms nothing.
    scanned = {page_id for page_id, page in evidence.printed.items() if is_draft and not page.is_exact}
    unchecked |= {bar for page in evidence.piece.pages if page.id in scanned for bar in page.bar_numbers} - doubted
    unread = sum(page.id in evidence.unread or page.lacks_bars for page in evidence.piece.pages)
    effort = UNREAD_PAGE_POINTS * unread + DOUBT_POINTS * (len(doubted) + len(concerns)) + len(unchecked)
    return Outcome(
        "needs_review" if effort else "pass",
        effort,
        title=checked.score.credits.get("title", ""),
        pages=len(evidence.piece.pages),
        bars=len(checked.score.bars),
        doubted=len(doubted),
        unchecked=len(unchecked),
        doubtful_bars=name_bars(doubted) if doubted else "",
        unread_pages=unread,
        remarks=[*concerns, *checked.remarks, *["read from pictures, so proofread every bar"] * bool(scanned), *notes],
    )
