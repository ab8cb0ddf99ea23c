"""The page on which a musician checks the result against the source."""

from dataclasses import dataclass, field
from pathlib import Path

from scorewright.core.errors import UsageError
from scorewright.core.files import write_atomically
from scorewright.core.ranges import format_ranges
from scorewright.pipeline.operations.results import BarCounts


@dataclass(kw_only=True)
class ReviewPage(BarCounts):
    output_path: Path
    # Such as "3,7-8".
    doubted_bars: str = ""
    remarks: list[str] = field(default_factory=list)

    def text(self) -> str:
        doubted = [f"doubted bars: {self.doubted_bars}; `verify` says why"] * bool(self.doubted_bars)
        return "\n".join([*doubted, *self.remarks, f"{self.output_path}: {self.counts}; open it in a browser"])


def review(workdir: Path, *, plan: Path | None = None, output_path: Path | None = None) -> ReviewPage:
    """Write one HTML file for a musician: source beside result, the doubtful bars first, with playback.

    Args:
        workdir: The working directory.
        plan: By default its own.
        output_path: By default review.html in it.
    """
    from scorewright.pipeline.proofreading.checked import check_plan
    from scorewright.pipeline.proofreading.review_html import review_html

    if output_path and (output_path.suffix.lower() not in (".html", ".htm") or output_path.is_dir()):
        raise UsageError(f"{output_path}: cannot be the review page; name a file that ends in .html")
    checked = check_plan(workdir, plan)
    target = output_path or checked.workdir.path / "review.html"
    write_atomically(target, review_html(checked))
    return ReviewPage(
        status=checked.status,
        output_path=target,
        doubted_bars=format_ranges(checked.doubted_bars),
        remarks=checked.remarks,
        **checked.counts,
    )
