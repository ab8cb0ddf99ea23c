"""The review page: one HTML file that loads nothing. Pictures are images, so no text of the score can act as markup."""

import hashlib
import json
import shlex
from base64 import b64encode
from importlib.resources import files

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E

from scorewright.omr.symbols import Box
from scorewright.pipeline.proofreading.checked import Checked
from scorewright.pipeline.proofreading.findings import Case
from scorewright.pipeline.proofreading.playback import bar_sounds
from scorewright.pipeline.proofreading.review_lines import Panel, ReviewLine, review_lines

_KEYS = (
    ("J K", "next and previous doubt"),
    ("← →", "any bar"),
    ("Space", "play the bar"),
    ("S", "play the doubted staff alone"),
    ("X", "the result is right"),
)
_KIND_NAMES = {"plan": "notation", "doubt": "reader's doubt"}


def review_html(checked: Checked) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("review.css", "review.js"))
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    title = checked.score.credits.get("title") or _printable(checked.workdir.path.resolve().name)
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy", "content": policy}),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(f"Review of {title}"),
        E.style(style),
    )
    body = E.body(
        _header(checked, title),
        _doubts(checked),
        E.div(id="closeup"),
        E.main(*(_line(checked, line) for line in review_lines(checked))),
        E.footer(
            E.p("To store what you marked as right, run ", E.code(), id="dismiss", hidden=""),
            E.p(*(E.span(E.kbd(key), f" {action}") for key, action in _KEYS), id="keys"),
        ),
        E.script(_data(checked), type="application/json", id="data"),
        E.script(script),
    )
    return html.tostring(E.html(head, body, lang="en"), doctype="<!DOCTYPE html>", encoding="unicode") + "\n"


def _data(checked: Checked) -> str:
    sounds = [
        [round(bar.seconds, 3), [[round(t.start, 3), round(t.length, 3), t.key, t.staff] for t in bar.tones]]
        for bar in bar_sounds(checked.score)
    ]
    command = shlex.join(["pipeline", "verify", str(checked.workdir.path), "--plan", str(checked.plan_path)])
    return json.dumps({"sounds": sounds, "command": command}, separators=(",", ":")).replace("<", "\\u003c")


def _header(checked: Checked, title: str) -> HtmlElement:
    counts = (
        E.span({"class": f"count {standing}"}, f"{checked.counts[standing]} {standing}")
        for standing in ("doubted", "unchecked", "confirmed")
    )
    speeds = (E.option(name, value=value) for name, value in (("In tempo", "1"), ("Slower", "0.7"), ("Slow", "0.45")))
    return E.header(
        E.h1(title),
        E.p("Bars: ", *counts, id="counts"),
        E.div(
            E.button("Play", id="play", type="button"),
            E.select(*speeds, {"aria-label": "Speed"}, id="speed"),
            E.label(E.input(type="checkbox", id="stacked"), " Result under the page"),
            E.label(E.input(type="checkbox", id="only-doubts"), " Only lines with doubts"),
            id="controls",
        ),
    )


def _doubts(checked: Checked) -> HtmlElement:
    return E.aside(
        E.h2("Doubtful bars" if checked.open_cases else "No bar is in doubt"),
        E.ol(*(_doubt(case, checked.staff_names) for case in checked.open_cases), id="doubts"),
        *(E.p({"class": "remark"}, _printable(remark[0].upper() + remark[1:])) for remark in checked.remarks),
    )


def _doubt(case: Case, staff_names: list[str]) -> HtmlElement:
    finding = case.finding
    place = f"Bar {finding.bar}" + ("" if case.is_whole_bar else f" · {staff_names[case.staff]}")
    staff = 0 if case.is_whole_bar else finding.staff
    item = E.li({"data-id": finding.id, "data-bar": str(finding.bar), "data-staff": str(staff)})
    kind = E.span({"class": "kind"}, _KIND_NAMES.get(finding.kind, finding.kind))
    # A musician knows of no plan.
    reason = case.reason if finding.kind == "doubt" else case.reason.replace("the plan", "the result")
    item.append(E.button(E.b(place), kind, E.span({"class": "reason"}, _printable(reason)), type="button"))
    if case.may_be_dismissed:
        item.append(E.label(E.input(type="checkbox"), " The result is right"))
    return item


def _line(checked: Checked, line: ReviewLine) -> HtmlElement:
    is_doubted = any(checked.standings[bar] == "doubted" for bar in line.bars)
    panels = (_figure(checked, panel, name) for panel, name in ((line.source, "Page"), (line.result, "Result")))
    return E.section({"class": "line has-doubts" if is_doubted else "line"}, E.h3(line.title), *panels)


def _figure(checked: Checked, panel: Panel | str, name: str) -> HtmlElement:
    if isinstance(panel, str):
        return E.figure(E.figcaption(name), E.p({"class": "remark"}, panel))

    def placed(box: Box) -> str:
        sides = zip(("left", "top", "width", "height"), (box.left, box.top, box.width, box.height), strict=True)
        sizes = (panel.width, panel.height) * 2
        return ";".join(f"{side}:{100 * length / size:.2f}%" for (side, length), size in zip(sides, sizes, strict=True))

    source = f"data:{panel.media_type};base64,{b64encode(panel.content).decode()}"
    picture = E.div({"class": "picture", "style": f"aspect-ratio:{panel.width:.2f}/{panel.height:.2f}"})
    picture.set("data-spaces", f"{panel.width:.1f}")
    picture.append(E.img(src=source, alt=name))
    # The bars of a multi-bar rest have one box, and the first lies on top.
    for number, box in reversed(panel.bars.items()):
        standing = checked.standings[number]
        attributes = {"class": f"bar {standing}", "data-bar": str(number), "title": f"Bar {number}: {standing}"}
        picture.append(E.div(attributes, E.span(str(number)), style=placed(box._replace(top=0, bottom=panel.height))))
    picture.extend(E.div({"class": "ring", "data-id": key}, style=placed(box)) for key, box in panel.rings)
    return E.figure(E.figcaption(name), picture)


def _printable(text: str) -> str:
    """The name of a file, or a plan's faulty text, may hold what HTML cannot."""
    return "".join(character if character.isprintable() else " " for character in text)
