"""Taking the doubts out of a score once they are settled. Notes of misprints stay."""

from scorewright.core.musicxml.markup import read_doubt
from scorewright.editor.linked.sheets import every_staff
from scorewright.editor.mscx.walk import Element, remove


def clear_doubts(root: Element) -> list[str]:
    with every_staff(root) as every:
        texts = [text for staff in every for measure in staff.measures for text in measure.iter("StaffText")]
        doubts = [text for text in texts if _is_doubt(text)]
        for text in doubts:
            remove(text)
    return [f"{len(doubts)} removed"] * bool(doubts)


def _is_doubt(text: Element) -> bool:
    words = text.find("text")
    mark = None if words is None else read_doubt("".join(words.itertext()))
    return mark is not None and mark.name == "doubt"
