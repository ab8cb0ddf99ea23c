"""A part that someone has already made and laid out in MuseScore, as a score of its own."""

from pathlib import Path

from scorewright.core.storage.files import write_atomically
from scorewright.editor.mscx.elements.finish import set_meta_tag
from scorewright.editor.mscx.elements.staves import unlinked_copy
from scorewright.editor.mscx.elements.walk import remove
from scorewright.editor.mscx.file import STYLE_MEMBER, load_file
from scorewright.editor.mscx.linked.scores import LinkedScores, drop_linked_parts

_OF_A_LINKED_PART = ("Tracklist", "name", "initialPartId")


def write_linked_part(mscz: Path, index: int, copy: Path) -> bool:
    """Write the linked part that holds just the part with this index. Returns False if the file has none."""
    file = load_file(mscz)
    scores = LinkedScores(file)
    main, *linked = scores.staves()
    wanted = {staff.origin for staff in main if staff.part is file.parts[index]}
    matching = (
        part for part, staves in zip(scores.parts, linked, strict=True) if {each.origin for each in staves} == wanted
    )
    if (part := next(matching, None)) is None:
        return False
    full, alone = file.score, unlinked_copy(part.score)
    if part.style_member is not None:
        file.members[STYLE_MEMBER] = part.style_member
    drop_linked_parts(file)
    file.root.replace(full, alone)
    for element in list(alone.iterchildren(*_OF_A_LINKED_PART)):
        remove(element)
    # A linked part takes the title and copyright in its headers and footers from the full score.
    for tag in full.iterchildren("metaTag"):
        if tag.text and not alone.xpath("metaTag[@name=$name]/text()", name=tag.get("name", "")):
            set_meta_tag(file.root, tag.get("name", ""), tag.text)
    write_atomically(copy, file.packed())
    return True
