"""Key signatures, which a staff stores as it shows them: written, or at concert pitch."""

from scorewright.core.notation.time import Ticks
from scorewright.editor.mscx.elements.spelling import respelt
from scorewright.editor.mscx.elements.staves import Staff
from scorewright.editor.mscx.elements.walk import Element, put, remove

MAX_SHOWN_FIFTHS = 7
# A transposing instrument reads five flats rather than seven sharps.
MAX_TRANSPOSED_FIFTHS = 6
_STORES_CONCERT_KEY = (4, 10)


def shown_key(signature: Element | None) -> int:
    """The number of sharps printed on its staff; flats count as negative."""
    texts = (signature.findtext(tag) for tag in ("actualKey", "concertKey", "accidental") if signature is not None)
    return int(next(filter(None, texts), 0))


def is_custom(signature: Element | None) -> bool:
    """Whether the key is open, or outside the circle of fifths."""
    return signature is not None and signature.findtext("custom") == "1"


def write_key(signature: Element, staff: Staff, shown: int, concert: int) -> Element:
    remove(*signature.iterchildren("custom", "KeySym", "CustDef"))
    has_both = staff.version >= _STORES_CONCERT_KEY
    put(signature, "accidental", None if has_both else shown)
    put(signature, "concertKey", concert if has_both else None)
    put(signature, "actualKey", shown if has_both and shown != concert else None)
    return signature


def printable(fifths: int, limit: int = MAX_SHOWN_FIFTHS) -> int:
    """The same key, respelt if it would have more than `limit` sharps or flats."""
    return respelt(fifths, range(-limit, limit + 1))


def key_for_player(concert: int, above: int) -> int:
    """The written key of an instrument that is written `above` fifths above concert pitch."""
    return printable(concert + above, MAX_TRANSPOSED_FIFTHS if above else MAX_SHOWN_FIFTHS)


def concert_key(staff: Staff, signature: Element | None, bar: int, onset: Ticks = 0) -> int:
    if signature is not None and (stated := signature.findtext("concertKey")):
        return int(stated)
    above = staff.shown_above_concert(bar, onset)
    return key_for_player(shown_key(signature), -above)


def key_reference(staves: list[Staff]) -> Staff | None:
    """The staff that best tells the score's concert keys: horns and timpani often show none."""
    pitched = [staff for staff in staves if staff.is_pitched]
    return min(
        pitched,
        key=lambda staff: (bool(staff.shown_above_concert(1)), not any(map(shown_key, staff.body.iter("KeySig")))),
        default=None,
    )
