"""The page on which a musician checks the result against the source."""

from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.pipeline.account.gathering import check_subject
from scorewright.pipeline.account.subject import open_with_pages
from scorewright.pipeline.proofreading.review_html import claim_review_page, review_html
from scorewright.pipeline.results import Accounted, text_of


@dataclass(kw_only=True)
class ReviewPage(Accounted):
    output_path: Path
    # The plan or the score that it shows.
    plan_path: Path
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        summary = f"{self.output_path}: {self.counts}; open it in a browser"
        return text_of(*self.musicians_lines(), self.numbering_hint, *self.notes, summary)


def review(
    workdir: Path, *, plan: Path | None = None, output_path: Path | None = None, force: bool = False
) -> ReviewPage:
    """Write one HTML file for a musician: source beside result, the doubtful bars first, with playback.

    Args:
        workdir: The working directory, or a score built from one.
        plan: Another plan or score to show.
        output_path: By default review.html in the working directory.
        force: Replace a file that is not ours; the old one is kept.
    """
    if output_path and (output_path.suffix.lower() not in (".html", ".htm") or output_path.is_dir()):
        raise UsageError(f"{output_path}: cannot be the review page; name a file that ends in .html")
    subject = open_with_pages(workdir, plan)
    output = claim_review_page(subject.pages, output_path, force)
    account = check_subject(subject)
    output.write(review_html(account))
    return ReviewPage(**vars(account.summary()), output_path=output.path, plan_path=subject.path, notes=output.notes)
