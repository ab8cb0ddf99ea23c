"""The full score and the parts that MuseScore keeps beside it, opened together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from scorewright.core.errors import InputError
from scorewright.core.storage.archive import parse_xml
from scorewright.editor.mscx.elements.staves import (
    LINK_TAGS,
    Staff,
    find_origins,
    score_of,
    staves_in,
    staves_of,
    version_of,
)
from scorewright.editor.mscx.elements.walk import Element, remove
from scorewright.editor.mscx.file import is_at_concert_pitch, members_beside, to_xml
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.multirests import without_multirests

PARTS_FOLDER = "Excerpts/"
_LISTING = "META-INF/container.xml"


@dataclass(eq=False)
class LinkedPart:
    score: Element
    at_concert_pitch: bool
    # Its name in the archive, from version 4.
    member: str = ""

    @property
    def name(self) -> str:
        return self.score.findtext("name") or self.member.rpartition("/")[2].removesuffix(".mscx")


class Sheets:
    def __init__(self, root: Element) -> None:
        self.root, members = root, members_beside(root)
        self.parts = [LinkedPart(score, is_at_concert_pitch(score, None)) for score in root.findall("Score/Score")]
        for name in (name for name in members if name.startswith(PARTS_FOLDER) and name.endswith(".mscx")):
            score, style = score_of(parse_xml(members[name], name)), members.get(f"{name.removesuffix('.mscx')}.mss")
            self.parts.append(LinkedPart(score, is_at_concert_pitch(score, style), name))

    def staves(self) -> list[list[Staff]]:
        """The full score's, and then each part's, as they are now. A part that was never opened may have none."""
        main = staves_of(self.root)
        linked = [staves_in(part.score, version_of(self.root), part.at_concert_pitch) for part in self.parts]
        for part, staves in zip(self.parts, linked, strict=True):
            find_origins(staves, main)
            if any(len(staff.measures) not in (0, len(main[0].measures)) for staff in staves):
                raise InputError(
                    f"the part {part.name} has not as many bars as the score; make it again in MuseScore, "
                    "or put the edit drop_linked_parts first"
                )
        return [main, *([staff for staff in staves if staff.measures] for staves in linked)]

    def drop(self, part: LinkedPart) -> None:
        self.parts.remove(part)
        if not part.member:
            remove(part.score)
            return
        members, stem = members_beside(self.root), part.member.removesuffix("mscx")
        folder = stem.rpartition("/")[0] + "/"
        names = [name for name in members if name.startswith(stem if folder == PARTS_FOLDER else folder)]
        for name in names:
            del members[name]
        if _LISTING in members:
            container = parse_xml(members[_LISTING], _LISTING)
            for entry in [entry for entry in container.iter("{*}rootfile") if entry.get("full-path") in names]:
                remove(entry)
            members[_LISTING] = to_xml(container)


@contextmanager
def open_sheets(root: Element) -> Iterator[tuple[Sheets, Links]]:
    """Within the block, elements may come and go in any sheet, and those that stay keep their links."""
    sheets = Sheets(root)
    links = Links(sheets.staves())
    with ExitStack() as stack:
        for score in (score_of(root), *(part.score for part in sheets.parts)):
            stack.enter_context(without_multirests(score))
        yield sheets, links
    links.write(sheets.staves())
    for part in (part for part in sheets.parts if part.member):
        members_beside(root)[part.member] = to_xml(part.score.getroottree().getroot())


@contextmanager
def every_staff(root: Element) -> Iterator[list[Staff]]:
    """The staves of the full score, then those of its linked parts."""
    with open_sheets(root) as (sheets, _):
        yield [staff for staves in sheets.staves() for staff in staves]


def has_links(root: Element) -> bool:
    return next(root.iter(*LINK_TAGS), None) is not None or any(
        name.startswith(PARTS_FOLDER) for name in members_beside(root)
    )


def drop_linked_parts(root: Element) -> list[str]:
    """Leave the full score alone in the file. MuseScore makes parts again, without their own layout."""
    sheets = Sheets(root)
    count = len(sheets.parts)
    for part in list(sheets.parts):
        sheets.drop(part)
    return [f"{count} linked part(s) were dropped, with their layout" if count else "the score has no linked parts"]


def drop_multirests(score: Element) -> None:
    """They are copies of what the bars under them hold, and MuseScore makes them again on loading."""
    for stand_in in score.findall("Staff/Measure[multiMeasureRest]"):
        remove(stand_in)
