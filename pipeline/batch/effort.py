"""How much checking a score needs, in points. Proofreading one bar with no finding is one point."""

from scorewright.core.ranges import name_bars
from scorewright.ingest.numbered.piece import Piece
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.batch.records import Outcome

# A convention for ranking, not a measure of time.
DOUBT_POINTS = 5
UNREAD_PAGE_POINTS = 100


def outcome_of_pages(piece: Piece, remarks: list[str]) -> Outcome:
    """There are no notes yet, so it is the layout that needs checking."""
    unread = sum(page.lacks_bars for page in piece.pages)
    effort = UNREAD_PAGE_POINTS * unread + DOUBT_POINTS * sum(len(page.doubts) for page in piece.pages)
    return Outcome("prepared", effort, "", len(piece.pages), piece.bar_count, unread_pages=unread, remarks=remarks)


def outcome_of(account: Account, notes: list[str]) -> Outcome:
    """`notes` are added to the remarks, and count no points."""
    summary, doubted = account.summary(), account.doubted_bars
    unread = {each.page for each in (*account.findings, *account.remarks) if each.kind == "page" and not each.bar}
    concerns = sum(not each.bar and each.kind != "page" for each in account.findings)
    effort = UNREAD_PAGE_POINTS * len(unread) + DOUBT_POINTS * (summary.doubted + concerns) + summary.unchecked
    return Outcome(
        "pass" if summary.status == "pass" else "needs_review",
        0 if summary.status == "pass" else effort,
        title=account.score.credits.get("title", ""),
        pages=len(account.compared.evidence.piece.pages),
        bars=len(account.score.bars),
        doubted=summary.doubted,
        unchecked=summary.unchecked,
        doubtful_bars=name_bars(doubted) if doubted else "",
        doubtful_bars_in_musescore=account.labels.names(doubted),
        unread_pages=len(unread),
        findings=[finding.as_record() for finding in summary.findings],
        remarks=[*summary.musicians_lines(), *notes],
    )
