"""A score as MusicXML 4.0. What it is given is written as it is; only blank beaming is filled in."""

from collections.abc import Iterator

from scorewright.core.memory import without_collection
from scorewright.core.musicxml.markup import element, number, optional, text
from scorewright.core.musicxml.writing.bars import PartWriter
from scorewright.core.score.model import Bar, Group, Part, Score
from scorewright.core.score.source_layout import PageGeometry
from scorewright.core.storage.archive import pack_archive

A4_PAGE = PageGeometry(width=210, height=297, left=15, right=15, top=15, bottom=15, staff_space=1.75)

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_PERCUSSION_CHANNEL = 10
_MELODIC_CHANNELS = [channel for channel in range(1, 17) if channel != _PERCUSSION_CHANNEL]
# Credit -> its side of the page, tenths below the top margin, and size in points.
_CREDIT_PLACES = {
    "title": ("center", 0, 22),
    "subtitle": ("center", 55, 14),
    "composer": ("right", 90, 11),
    "lyricist": ("left", 90, 11),
    "opus": ("right", 115, 11),
    "arranger": ("left", 115, 11),
    "part_name": ("left", 0, 14),
}


@without_collection()
def write_musicxml(score: Score) -> str:
    parts = (PartWriter(score, part, f"P{n}").write() for n, part in enumerate(score.parts, 1))
    pieces = [_identification(score), _defaults(score.page or A4_PAGE), _credits(score), _part_list(score), *parts]
    # MuseScore 3 reads one token too many after some elements, and loses the rest of the score if that is no space.
    return _PROLOGUE + element("score-partwise", "".join(pieces), version="4.0").replace("><", ">\n<") + "\n"


def compress_musicxml(xml: str) -> bytes:
    """An .mxl archive."""
    rootfile = element("rootfile", full_path="score.musicxml", media_type="application/vnd.recordare.musicxml+xml")
    container = '<?xml version="1.0" encoding="UTF-8"?>\n' + element("container", element("rootfiles", rootfile))
    members = {"mimetype": b"application/vnd.recordare.musicxml", "META-INF/container.xml": container.encode()}
    return pack_archive(members | {"score.musicxml": xml.encode()})


def _identification(score: Score) -> str:
    credits = score.credits
    work = optional("work-number", credits.get("opus")) + optional("work-title", credits.get("title"))
    creators = "".join(
        optional("creator", credits.get(role), type=role) for role in ("composer", "lyricist", "arranger")
    )
    supports = "".join(element("supports", element=name, type="yes") for name in ("accidental", "beam"))
    encoding = element("encoding", text("software", "Scorewright") + supports)
    identification = element("identification", creators + optional("rights", credits.get("rights")) + encoding)
    return (element("work", work) if work else "") + identification


def _tenths(page: PageGeometry, millimetres: float) -> str:
    return number(millimetres / page.staff_space * 10)


def _defaults(page: PageGeometry) -> str:
    sides = {"left": page.left, "right": page.right, "top": page.top, "bottom": page.bottom}
    margins = "".join(text(f"{side}-margin", _tenths(page, size)) for side, size in sides.items())
    size = text("page-height", _tenths(page, page.height)) + text("page-width", _tenths(page, page.width))
    scaling = element("scaling", text("millimeters", number(4 * page.staff_space)) + text("tenths", 40))
    return element("defaults", scaling + element("page-layout", size + element("page-margins", margins, type="both")))


def _credits(score: Score) -> str:
    page = score.page or A4_PAGE
    across = {"left": page.left, "center": page.width / 2, "right": page.width - page.right}
    credits = []
    for name, (side, drop, size) in _CREDIT_PLACES.items():
        if name in score.credits:
            x, y = _tenths(page, across[side]), _tenths(page, page.height - page.top - drop * page.staff_space / 10)
            words = text(
                "credit-words",
                score.credits[name],
                default_x=x,
                default_y=y,
                font_size=size,
                justify=side,
                valign="top",
            )
            credits.append(element("credit", text("credit-type", name.replace("_", " ")) + words, page=1))
    return "".join([*credits, *_footnotes(score, page)])


def _footnotes(score: Score, page: PageGeometry) -> Iterator[str]:
    """MusicXML has no text between systems, so the text under any of a page's systems goes to its foot."""
    by_page: list[list[Bar]] = [[]]
    for bar in score.bars:
        if bar.starts == "page":
            by_page.append([])
        by_page[-1].append(bar)
    for page_number, bars in enumerate(by_page, 1):
        columns = [column for bar in bars for column in bar.text_below]
        for index, column in enumerate(columns):
            x = page.left + index * (page.width - page.left - page.right) / len(columns)
            place = {"default_x": _tenths(page, x), "default_y": _tenths(page, page.bottom)}
            words = text("credit-words", column, **place, font_size=9, justify="left", valign="bottom")
            yield element("credit", text("credit-type", "footnote") + words, page=page_number)


def _part_list(score: Score) -> str:
    groups = list(enumerate(sorted(score.groups, key=lambda group: (group.first, -group.last)), 1))
    lines = []
    for index, part in enumerate(score.parts):
        lines += [_group_start(n, group) for n, group in groups if group.first == index]
        lines.append(_score_part(part, index))
        lines += [element("part-group", type="stop", number=n) for n, group in reversed(groups) if group.last == index]
    return element("part-list", "".join(lines))


def _group_start(group_number: int, group: Group) -> str:
    content = text("group-symbol", group.symbol) + text("group-barline", "yes" if group.barlines else "no")
    return element("part-group", content, type="start", number=group_number)


def _score_part(part: Part, index: int) -> str:
    part_id, instrument = f"P{index + 1}", part.instrument
    channel = _PERCUSSION_CHANNEL if instrument.kit else _MELODIC_CHANNELS[index % len(_MELODIC_CHANNELS)]
    program = text("midi-channel", channel) + text("midi-program", instrument.program)
    sound = optional("instrument-sound", instrument.sound)
    players = {f"{part_id}-I1": (instrument.name, "")} if not instrument.kit else {}
    for drum in instrument.kit:
        players.setdefault(f"{part_id}-I{drum.key + 1}", (drum.name, text("midi-unpitched", drum.key + 1)))
    content = text("part-name", part.name) + optional("part-abbreviation", part.short_name)
    for player, (name, _) in players.items():
        content += element("score-instrument", text("instrument-name", name) + sound, id=player)
    content += "".join(element("midi-instrument", program + key, id=player) for player, (_, key) in players.items())
    return element("score-part", content, id=part_id)
