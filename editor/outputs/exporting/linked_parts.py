"""A part that someone has already made and laid out in MuseScore, as a score of its own."""

from pathlib import Path

from scorewright.core.storage.files import write_atomically
from scorewright.editor.mscx.elements.finish import set_meta_tag
from scorewright.editor.mscx.elements.staves import (
    score_of,
    unlinked_copy,
)
from scorewright.editor.mscx.elements.walk import Element, remove
from scorewright.editor.mscx.file import ScoreFile, to_xml
from scorewright.editor.mscx.linked.scores import PARTS_FOLDER, drop_linked_parts, every_staff
from scorewright.editor.mscx.mscz import STYLE_MEMBER

_OF_A_LINKED_PART = ("Tracklist", "name", "initialPartId")


def write_linked_part(mscz: Path, index: int, copy: Path) -> bool:
    """Whether the file has a linked part that holds the part with this index, and no other."""
    file = ScoreFile(mscz)
    with file.lending_root() as root:
        if (linked := _linked_score(root, index)) is None:
            return False
        full, alone = score_of(root), unlinked_copy(linked)
        if (style := _style_member(file, linked)) is not None:
            file.members[STYLE_MEMBER] = style
        drop_linked_parts(root)
        root.replace(full, alone)
        for element in list(alone.iterchildren(*_OF_A_LINKED_PART)):
            remove(element)
        # A linked part takes the title and copyright in its headers and footers from the full score.
        for tag in full.iterchildren("metaTag"):
            if tag.text and not alone.xpath("metaTag[@name=$name]/text()", name=tag.get("name", "")):
                set_meta_tag(root, tag.get("name", ""), tag.text)
    write_atomically(copy, file.packed())
    return True


def _linked_score(root: Element, index: int) -> Element | None:
    with every_staff(root) as staves:
        part = root.findall("Score/Part")[index]
        origins: dict[Element | None, set[int]] = {}
        for staff in staves:
            origins.setdefault(staff.body.getparent(), set()).add(staff.origin)
    wanted = {staff.origin for staff in staves if staff.part is part}
    return next((score for score, own in origins.items() if own == wanted and score is not score_of(root)), None)


def _style_member(file: ScoreFile, linked: Element) -> bytes | None:
    """In version 4 a linked part is a member of the archive, with its style beside it."""
    saved = to_xml(linked.getroottree().getroot())
    names = (name for name, data in file.members.items() if name.startswith(PARTS_FOLDER) and data == saved)
    return file.members.get(next(names, "").removesuffix(".mscx") + ".mss")
