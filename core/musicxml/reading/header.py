"""Titles, page and brackets out of MusicXML."""

from scorewright.core.musicxml.reading.fields import Element, fraction, numeric_attribute, words
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.score.model import CREDITS, MAX_COLUMN_CHARACTERS, Bar, Group
from scorewright.core.score.source_layout import PageGeometry

_ROLES = {"composer": "composer", "lyricist": "lyricist", "poet": "lyricist", "arranger": "arranger"}
_BY_SIDE = {"center": ("title", "subtitle"), "right": ("composer", "opus"), "left": ("lyricist", "arranger")}


def read_credits(root: Element, losses: Losses) -> dict[str, str]:
    """The title, composer and so on. Text printed on the page is preferred to the file's properties."""
    printed = _printed_credits(root, losses)
    titles = list(dict.fromkeys(filter(None, (words(root, "work/work-title"), words(root, "movement-title")))))
    stated = dict(zip(("title", "subtitle"), titles, strict=False))
    stated["opus"] = words(root, "work/work-number")
    stated["rights"] = "\n".join(filter(None, map(words, root.findall("identification/rights"))))
    for creator in root.findall("identification/creator"):
        if (role := _ROLES.get(creator.get("type", "composer"))) and role not in stated:
            stated[role] = words(creator)
        elif words(creator):
            losses.add(f"the {creator.get('type')} {words(creator)!r}")
    credits = {name: text for name, text in stated.items() if text and text not in printed.values()}
    return {name: text[:2000] for name, text in (credits | printed).items()}


def _printed_credits(root: Element, losses: Losses) -> dict[str, str]:
    credits: dict[str, str] = {}
    height = float(fraction(root, "defaults/page-layout/page-height"))
    found = [credit for credit in root.findall("credit") if credit.find("credit-words") is not None]
    for credit in sorted(
        found,
        key=lambda c: (not words(c, "credit-type"), -numeric_attribute(c.findall("credit-words")[0], "font-size")),
    ):
        pieces = credit.findall("credit-words")
        text = "\n".join(filter(None, map(words, pieces)))
        kind = words(credit, "credit-type").replace(" ", "_")
        if not text or kind in ("page_number", "footnote") or text.isdecimal() or text in credits.values():
            continue
        names: tuple[str, ...] = ()
        is_low = numeric_attribute(pieces[0], "default-y", height) < height / 2
        if kind in CREDITS:
            names = (kind,)
        elif "©" in text or (is_low and numeric_attribute(pieces[0], "font-size") < 11):
            names = ("rights",)
        elif credit.get("page", "1") == "1":
            names = _BY_SIDE.get(pieces[0].get("halign") or pieces[0].get("justify", "left"), ())
        if name := next((name for name in names if name not in credits), None):
            credits[name] = text
        else:
            losses.add(f"the page text {text[:60]!r}")
    return credits


def read_footnotes(root: Element, bars: list[Bar]) -> None:
    """Put each page's footnotes under its last bar."""
    last_bars = [bars[bar.number - 2] for bar in bars[1:] if bar.starts == "page"] + bars[-1:]
    for credit in root.xpath("credit[credit-type='footnote']"):
        bar = last_bars[min(max(int(numeric_attribute(credit, "page", 1)), 1), len(last_bars)) - 1]
        if column := "".join(piece.text or "" for piece in credit.iterfind("credit-words")).strip():
            bar.text_below += (column[:MAX_COLUMN_CHARACTERS],)


def read_page(root: Element) -> PageGeometry | None:
    layout, tenths = root.find("defaults/page-layout"), fraction(root, "defaults/scaling/tenths")
    if layout is None or not tenths:
        return None
    scale = fraction(root, "defaults/scaling/millimeters") / tenths
    paths = (
        "page-width",
        "page-height",
        *(f"page-margins/{side}-margin" for side in ("left", "right", "top", "bottom")),
    )
    width, height, left, right, top, bottom = (round(float(fraction(layout, path) * scale), 1) for path in paths)
    is_usable = min(width - left - right, height - top - bottom) >= 50 and max(width, height) <= 2000
    if is_usable and min(left, right, top, bottom) >= 0 and 0.03 <= scale <= 1:
        return PageGeometry(width, height, left, right, top, bottom, round(float(10 * scale), 3))
    return None


def read_groups(root: Element, part_ids: list[str]) -> list[Group]:
    groups: list[Group] = []
    opened: dict[str, tuple[int, Element]] = {}
    passed = 0
    for entry in root.findall("part-list/*"):
        number = entry.get("number", "1")
        if entry.tag == "score-part":
            passed += entry.get("id") in part_ids
        elif entry.get("type") == "start":
            opened[number] = passed, entry
        elif number in opened:
            first, start = opened.pop(number)
            symbol = words(start, "group-symbol")
            symbol = symbol if symbol in ("bracket", "brace", "line", "square") else "none"
            if passed > first:
                groups.append(Group(first, passed - 1, symbol, words(start, "group-barline") != "no"))
    return groups
