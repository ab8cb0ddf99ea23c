"""The full score and the parts that MuseScore keeps beside it, opened together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

from scorewright.core.errors import InputError
from scorewright.core.storage.archive import parse_xml
from scorewright.editor.mscx.elements.staves import Staff, find_origins, staves_in, staves_of
from scorewright.editor.mscx.elements.walk import LINK_TAGS, Element, remove
from scorewright.editor.mscx.file import ScoreFile, is_at_concert_pitch, style_in, to_xml
from scorewright.editor.mscx.linked.links import Links
from scorewright.editor.mscx.linked.multirests import without_multirests

PARTS_FOLDER = "Excerpts/"
_LISTING = "META-INF/container.xml"


@dataclass(eq=False)
class LinkedPart:
    score: Element
    # From format 4: its name in the archive, and the member beside it that holds its style.
    member: str = ""
    style_member: bytes | None = None

    @cached_property
    def at_concert_pitch(self) -> bool:
        return is_at_concert_pitch(style_in(self.score, self.style_member))

    @property
    def name(self) -> str:
        return self.score.findtext("name") or self.member.rpartition("/")[2].removesuffix(".mscx")


class LinkedScores:
    def __init__(self, file: ScoreFile) -> None:
        self.file = file
        self.parts = [LinkedPart(score) for score in file.score.iterchildren("Score")]
        for name, content in file.members.items():
            if name.startswith(PARTS_FOLDER) and name.endswith(".mscx"):
                style = file.members.get(f"{name.removesuffix('.mscx')}.mss")
                self.parts.append(LinkedPart(parse_xml(content, name).findall("Score")[0], name, style))

    def staves(self) -> list[list[Staff]]:
        """The full score's, and then each part's, as they are now. A part that was never opened may have none."""
        main = staves_of(self.file)
        linked = [staves_in(part.score, self.file.version, part.at_concert_pitch) for part in self.parts]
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
        members, stem = self.file.members, part.member.removesuffix("mscx")
        folder = stem.rpartition("/")[0] + "/"
        names = [name for name in members if name.startswith(stem if folder == PARTS_FOLDER else folder)]
        for name in names:
            del members[name]
        if _LISTING in members:
            container = parse_xml(members[_LISTING], _LISTING)
            remove(*[entry for entry in container.iter("{*}rootfile") if entry.get("full-path") in names])
            members[_LISTING] = to_xml(container)


@contextmanager
def open_scores(file: ScoreFile) -> Iterator[tuple[LinkedScores, Links]]:
    """Within the block, elements may come and go in any score, and those that stay keep their links."""
    scores = LinkedScores(file)
    links = Links(scores.staves())
    with ExitStack() as stack:
        for score in (file.score, *(part.score for part in scores.parts)):
            stack.enter_context(without_multirests(score))
        yield scores, links
    links.write(scores.staves())
    for part in (part for part in scores.parts if part.member):
        file.members[part.member] = to_xml(part.score.getroottree().getroot())


@contextmanager
def every_staff(file: ScoreFile) -> Iterator[list[Staff]]:
    """The staves of the full score, then those of its linked parts."""
    with open_scores(file) as (scores, _):
        yield [staff for staves in scores.staves() for staff in staves]


def has_links(file: ScoreFile) -> bool:
    return next(file.root.iter(*LINK_TAGS), None) is not None or any(
        name.startswith(PARTS_FOLDER) for name in file.members
    )


def drop_linked_parts(file: ScoreFile) -> list[str]:
    """Leave the full score alone in the file. MuseScore makes parts again, without their own layout."""
    scores = LinkedScores(file)
    count = len(scores.parts)
    for part in list(scores.parts):
        scores.drop(part)
    return [f"{count} linked part(s) were dropped, with their layout" if count else "the score has no linked parts"]
