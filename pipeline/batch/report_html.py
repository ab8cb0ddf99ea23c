"""The report as one page with no script. It is built as elements, so no name or title can act as markup."""

from importlib.resources import files
from urllib.parse import quote

from lxml.html import HtmlElement
from lxml.html.builder import E

from scorewright.pipeline.batch.effort import DOUBT_POINTS, UNREAD_PAGE_POINTS
from scorewright.pipeline.batch.report import Entry, Report
from scorewright.pipeline.proofreading.review_html import html_page

_STATE_NAMES = {"needs_review": "to check", "pass": "confirmed"}
_NUMBERS = {"Pages": "pages", "Bars": "bars", "Doubted": "doubted", "Unchecked": "unchecked"}
_REMARKS_SHOWN = 2


def report_html(report: Report) -> str:
    title = f"Scores of {report.library}"
    most = max(entry.effort for entry in report.scores) or 1
    headings = [_number("#", "th"), E.th("Score"), E.th("State"), E.th("Effort")]
    headings += [*(_number(name, "th") for name in _NUMBERS), E.th("Remarks"), E.th("Open")]
    body = E.body(
        E.h1(title),
        E.p(*(_state(state, f"{count} ") for state, count in report.counts.items()), id="counts"),
        E.table(E.thead(E.tr(*headings)), E.tbody(*(_row(entry, most) for entry in report.scores))),
        E.p(
            f"Effort counts {UNREAD_PAGE_POINTS} for a page that was not read, {DOUBT_POINTS} for a doubted bar or "
            "another concern, and 1 for a bar that nothing has checked."
        ),
        *_folded(f"Left out: {len(report.left_out)}", [f"{place}: {why}" for place, why in report.left_out.items()]),
        *_folded(f"Earlier outputs whose source is gone: {len(report.orphans)}", report.orphans),
    )
    return html_page(title, files(__package__).joinpath("report.css").read_text("utf-8"), body)


def _row(entry: Entry, most: int) -> HtmlElement:
    about = filter(None, [entry.title, f"{entry.files} files" if entry.files > 1 else ""])
    meter = E.span(E.meter(value=str(entry.effort), max=str(most)), f" {entry.effort}")
    remarks = [f"Doubts in {entry.doubted_for_musicians}", *entry.remarks] if entry.doubtful_bars else entry.remarks
    shown, rest = remarks[:_REMARKS_SHOWN], remarks[_REMARKS_SHOWN:]
    links = {"review": entry.review_page, "score": entry.score_file, "folder": entry.workdir}
    return E.tr(
        _number(entry.rank),
        E.td({"class": "source"}, E.b(entry.source), E.div(", ".join(about))),
        E.td(_state(entry.state)),
        E.td({"class": "effort"}, meter if entry.effort else ""),
        *(_number(getattr(entry, name) or "") for name in _NUMBERS.values()),
        E.td({"class": "remarks"}, *map(E.div, shown), *_folded(f"{len(rest)} more", rest)),
        E.td({"class": "links"}, *(E.a(name, href=f"./{quote(path)}") for name, path in links.items() if path)),
    )


def _number(value: object, tag: str = "td") -> HtmlElement:
    return E(tag, {"class": "number"}, str(value))


def _state(state: str, before: str = "") -> HtmlElement:
    return E.span({"class": f"state {state}"}, before + _STATE_NAMES.get(state, state))


def _folded(summary: str, lines: list[str]) -> list[HtmlElement]:
    return [E.details(E.summary(summary), *map(E.div, lines))] if lines else []
