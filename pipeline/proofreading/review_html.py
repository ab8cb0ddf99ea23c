"""The review page: one HTML file that loads nothing. Pictures are images, so no text of the score can act as markup."""

import hashlib
import json
from base64 import b64encode
from collections import Counter
from importlib.resources import files
from pathlib import Path

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E

from scorewright.core.plan.store import PLAN_NAME
from scorewright.core.shell import shell_command
from scorewright.editor.edits.gate import Output, claim
from scorewright.ingest.records.manifest import MANIFEST_NAME
from scorewright.omr.model.symbols import Box
from scorewright.pipeline.account.account import Account
from scorewright.pipeline.account.builds import built_scores
from scorewright.pipeline.account.cases import Case
from scorewright.pipeline.proofreading.playback import bar_sounds
from scorewright.pipeline.proofreading.review_lines import Panel, ReviewLine, review_lines

_KEYS = (
    ("J K", "next and previous doubt"),
    ("← →", "any bar"),
    ("Space", "play the bar"),
    ("S", "play the doubted staff alone"),
    ("X", "the score is right"),
)
_KIND_NAMES = {"plan": "notation", "doubt": "reader's doubt", "dropped": "MuseScore"}
FILE_NAME = "review.html"


def claim_review_page(workdir: Path, path: Path | None = None, force: bool = False) -> Output:
    """Claim the review page's file. It shows the pages, so it is as private as they are."""

    def is_from_first_release(page: Path) -> bool:
        return b'<div id="closeup">' in page.read_bytes()

    return claim(path or workdir / FILE_NAME, force=force, vouch=is_from_first_release, like=workdir / MANIFEST_NAME)


def review_html(account: Account) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("review.css", "review.js"))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    title = account.score.credits.get("title") or _printable(account.workdir.path.resolve().name)
    body = E.body(
        _header(account, title),
        _doubts(account),
        E.div(id="closeup"),
        E.main(*(_line(account, line) for line in review_lines(account))),
        E.footer(
            _dismiss_command(account),
            E.p(*(E.span(E.kbd(key), f" {action}") for key, action in _KEYS), id="keys"),
        ),
        E.script(_data(account), type="application/json", id="data"),
        E.script(script),
    )
    return html_page(f"Review of {title}", style, body, f"; img-src data:; script-src 'sha256-{digest}'")


def html_page(title: str, style: str, body: HtmlElement, also_allowed: str = "") -> str:
    """A page that may load and run nothing but what `also_allowed` adds to its content security policy."""
    policy = f"default-src 'none'; style-src 'unsafe-inline'{also_allowed}"
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy", "content": policy}),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(title),
        E.style(style),
    )
    return html.tostring(E.html(head, body, lang="en"), doctype="<!DOCTYPE html>", encoding="unicode") + "\n"


def _data(account: Account) -> str:
    sounds = [
        [round(bar.seconds, 3), [[round(t.start, 3), round(t.length, 3), t.key, t.staff] for t in bar.tones]]
        for bar in bar_sounds(account.score)
    ]
    names = [account.labels.name(bar.number) for bar in account.score.bars]
    data = {"sounds": sounds, "names": names, "command": shell_command("pipeline", "verify", *_arguments(account))}
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _arguments(account: Account) -> list[Path | str]:
    """The arguments for `verify`, without folders, since the page may be sent to others."""
    subject, workdir = account.subject, account.workdir.path.resolve()
    path = subject.path.resolve()
    if path == workdir / PLAN_NAME:
        return [Path(workdir.name)]
    if path in built_scores(workdir):
        return [Path(path.name)]
    nearby = path.relative_to(workdir.parent) if path.is_relative_to(workdir.parent) else Path(path.name)
    return [Path(workdir.name), "--plan", nearby]


def _dismiss_command(account: Account) -> HtmlElement:
    where = _printable(str(_arguments(account)[0]))
    return E.div(
        E.button("Copy the command that stores your marks", id="copy", type="button"),
        f" Run it in the folder that holds {where}. It also takes their red texts out of the score.",
        E.details(E.summary("Show it"), E.code()),
        id="dismiss",
        hidden="",
    )


def _header(account: Account, title: str) -> HtmlElement:
    bars = Counter(account.standings.values())
    counts = (
        E.span({"class": f"count {standing}"}, f"{bars[standing]} {standing}")
        for standing in ("doubted", "unchecked", "confirmed")
    )
    speeds = (E.option(name, value=value) for name, value in (("In tempo", "1"), ("Slower", "0.7"), ("Slow", "0.45")))
    return E.header(
        E.h1(title),
        E.p("Bars: ", *counts, id="counts"),
        E.div(
            E.button("Play", id="play", type="button"),
            E.select(*speeds, {"aria-label": "Speed"}, id="speed"),
            E.label(E.input(type="checkbox", id="stacked"), " Score under the page"),
            E.label(E.input(type="checkbox", id="only-doubts"), " Only lines with doubts"),
            id="controls",
        ),
    )


def _doubts(account: Account) -> HtmlElement:
    """Why bars are unchecked comes first, or a short list would seem to vouch for all the rest."""
    remarks = [
        E.p({"class": f"remark {remark.kind}"}, _printable(remark.musicians_message)) for remark in account.remarks
    ]
    count = sum(remark.kind == "unchecked" for remark in account.remarks)
    return E.aside(
        *remarks[:count],
        E.h2("Doubts" if account.open_cases else "No bar is in doubt"),
        E.ol(*map(_doubt, account.open_cases), id="doubts"),
        *remarks[count:],
    )


def _doubt(case: Case) -> HtmlElement:
    finding = case.finding
    staff = 0 if case.is_whole_bar else finding.staff
    item = E.li({"data-id": finding.id, "data-bar": str(case.bar), "data-staff": str(staff)})
    place = E.b(_printable(finding.musicians_place or "The whole score"))
    kind = E.span({"class": "kind"}, _KIND_NAMES.get(finding.kind, finding.kind))
    reason = E.span({"class": "reason"}, _printable(finding.plain or finding.detail))
    item.append(E.button(place, kind, reason, type="button"))
    if finding.severity != "error":
        item.append(E.label(E.input(type="checkbox"), " The score is right"))
    return item


def _line(account: Account, line: ReviewLine) -> HtmlElement:
    is_doubted = any(account.standings[bar] == "doubted" for bar in line.bars)
    panels = (_figure(account, panel, name) for panel, name in ((line.source, "Page"), (line.result, "Score")))
    return E.section({"class": "line has-doubts" if is_doubted else "line"}, E.h3(_printable(line.title)), *panels)


def _figure(account: Account, panel: Panel | str, name: str) -> HtmlElement:
    if isinstance(panel, str):
        return E.figure(E.figcaption(name), E.p({"class": "remark"}, panel))

    def placed(box: Box) -> str:
        sides = zip(("left", "top", "width", "height"), (box.left, box.top, box.width, box.height), strict=True)
        sizes = (panel.width, panel.height) * 2
        return ";".join(f"{side}:{100 * length / size:.2f}%" for (side, length), size in zip(sides, sizes, strict=True))

    source = f"data:{panel.media_type};base64,{b64encode(panel.content).decode()}"
    picture = E.div({"class": "picture", "style": f"aspect-ratio:{panel.width:.2f}/{panel.height:.2f}"})
    picture.set("data-spaces", f"{panel.width:.1f}")
    picture.set("data-staves", json.dumps({staff: round(y / panel.height, 3) for staff, y in panel.staves.items()}))
    picture.append(E.img(src=source, alt=name))
    # The bars of a multi-bar rest have one box, and the first lies on top.
    for number, box in reversed(panel.bars.items()):
        standing = account.standings[number]
        title, label = _printable(f"{account.labels.name(number)}: {standing}"), account.labels.label(number)
        attributes = {"class": f"bar {standing}", "data-bar": str(number), "title": title}
        picture.append(E.div(attributes, E.span(label), style=placed(box._replace(top=0, bottom=panel.height))))
    picture.extend(E.div({"class": "ring", "data-id": key}, style=placed(box)) for key, box in panel.rings)
    return E.figure(E.figcaption(name), picture)


def _printable(text: str) -> str:
    """The name of a file, or a plan's faulty text, may hold what HTML cannot."""
    return "".join(character if character.isprintable() else " " for character in text)
