"""A staff text that raises the sound of its staff, as a capo does."""

from scorewright.editor.mscx.elements.walk import Element, add, after_identity

# From this format, a capo is an element of its own.
_FIRST_WITH_CAPO = 4.1


def set_capo(text: Element, fret: int, version: float) -> None:
    at = after_identity(text)
    if version < _FIRST_WITH_CAPO:
        # 1 takes the capo off.
        add(text, "capoId", fret + 1, at=at)
        return
    text.tag = "Capo"
    for tag, value in (("generateText", 0), ("fretPosition", fret), ("active", 1)):
        add(text, tag, value, at=at)
