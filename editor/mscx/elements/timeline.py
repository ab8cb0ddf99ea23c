"""The lengths, metres and keys that are in force in each bar, and the signs that set them."""

from collections.abc import Iterator

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.notation.time import WHOLE, Ticks, format_count, format_wholes
from scorewright.editor.mscx.elements.staves import Sign, Staff, put
from scorewright.editor.mscx.elements.walk import Element, add, insert_at, remove, ticks_of, timed

MAX_SHOWN_FIFTHS = 7
# The same sounds, spelt otherwise.
ENHARMONIC_FIFTHS = 12
_OPENING_ORDER = ("Clef", "KeySig", "TimeSig")
_STORES_CONCERT_KEY = (4, 10)


def time_signatures(staff: Staff) -> list[Element]:
    """The one in force in each bar."""
    current = etree.fromstring("<TimeSig><sigN>4</sigN><sigD>4</sigD></TimeSig>")
    own = {sign.bar: sign.element for sign in staff.signs("TimeSig") if not sign.onset}
    return [current := own.get(bar, current) for bar in range(1, len(staff.measures) + 1)]


def length_of(signature: Element) -> Ticks:
    return int(signature.findtext("sigN") or 4) * WHOLE // int(signature.findtext("sigD") or 4)


def bar_lengths(staff: Staff) -> list[Ticks]:
    return [
        ticks_of(measure.get("len")) or length_of(signature)
        for measure, signature in zip(staff.measures, time_signatures(staff), strict=True)
    ]


def onset_of_beat(staff: Staff, bar: int, beat: float) -> Ticks:
    """Beats count from 1, in the time signature's lower number."""
    unit = WHOLE // int(time_signatures(staff)[bar - 1].findtext("sigD") or 4)
    onset, length = round((beat - 1) * 48) * unit // 48, bar_lengths(staff)[bar - 1]
    if not 0 <= onset < length:
        raise UsageError(f"bar {bar} has {format_count(length, unit)} beats, so there is no beat {beat:g}")
    return onset


def changes(staff: Staff, tag: str) -> list[Sign]:
    """A clef that ends a bar counts as opening the next. Courtesy signatures are left out."""
    if not (signs := staff.signs(tag)):
        return []
    lengths = bar_lengths(staff)
    return [
        sign if sign.onset < lengths[sign.bar - 1] else Sign(sign.bar + 1, 0, sign.element)
        for sign in signs
        if sign.element.findtext("isCourtesy") != "1" and (tag == "Clef" or sign.onset < lengths[sign.bar - 1])
    ]


def in_force(signs: list[Sign], bar: int, onset: Ticks = 0) -> Element | None:
    return next((sign.element for sign in reversed(signs) if sign[:2] <= (bar, onset)), None)


def standing_at(signs: list[Sign], bar: int, onset: Ticks = 0) -> list[Element]:
    return [sign.element for sign in signs if sign[:2] == (bar, onset)]


def place(staff: Staff, sign: Element, bar: int, onset: Ticks = 0) -> None:
    measure = staff.measures[bar - 1]
    if sign.tag == "Clef" and bar > 1 and not onset:
        insert_at(staff.measures[bar - 2], bar_lengths(staff)[bar - 2], sign)
    elif sign.tag in _OPENING_ORDER and not onset:
        open_with(measure, sign)
    else:
        insert_at(measure, onset, sign)


def open_with(measure: Element, sign: Element) -> None:
    voice = measure.find("voice")
    voice = add(measure, "voice") if voice is None else voice
    earlier = _OPENING_ORDER[: _OPENING_ORDER.index(str(sign.tag))]
    voice.insert(next((n for n, child in enumerate(voice) if child.tag not in earlier), len(voice)), sign)


def shown_key(signature: Element | None) -> int:
    """Sharps as printed on its staff."""
    texts = (signature.findtext(tag) for tag in ("actualKey", "concertKey", "accidental") if signature is not None)
    return int(next(filter(None, texts), 0))


def is_custom(signature: Element | None) -> bool:
    """Open, or outside the circle of fifths."""
    return signature is not None and signature.findtext("custom") == "1"


def write_key(signature: Element, staff: Staff, shown: int, concert: int) -> Element:
    for old in list(signature.iterchildren("custom", "KeySym", "CustDef")):
        remove(old)
    has_both = staff.version >= _STORES_CONCERT_KEY
    put(signature, "accidental", None if has_both else shown)
    put(signature, "concertKey", concert if has_both else None)
    put(signature, "actualKey", shown if has_both and shown != concert else None)
    return signature


def printable(fifths: int, limit: int = MAX_SHOWN_FIFTHS) -> int:
    while abs(fifths) > limit:
        fifths -= ENHARMONIC_FIFTHS if fifths > 0 else -ENHARMONIC_FIFTHS
    return fifths


def key_for_player(concert: int, above: int) -> int:
    """A transposing instrument reads five flats rather than seven sharps."""
    return printable(concert + above, MAX_SHOWN_FIFTHS - bool(above))


def concert_key(staff: Staff, signature: Element | None, bar: int, onset: Ticks = 0) -> int:
    if signature is not None and (stated := signature.findtext("concertKey")):
        return int(stated)
    above = staff.shown_above_concert(bar, onset)
    return key_for_player(shown_key(signature), -above)


def key_bearer(staves: list[Staff]) -> Staff | None:
    """The staff that best tells the score's concert keys: horns and timpani often show none."""
    pitched = [staff for staff in staves if staff.is_pitched]
    return min(
        pitched,
        key=lambda staff: (bool(staff.shown_above_concert(1)), not any(map(shown_key, staff.body.iter("KeySig")))),
        default=None,
    )


def bar_rest(length: Ticks) -> Element:
    rest = etree.Element("Rest")
    add(rest, "durationType", "measure")
    add(rest, "duration", format_wholes(length))
    return rest


def empty_bar(length: Ticks) -> Element:
    measure = etree.Element("Measure")
    add(measure, "voice").append(bar_rest(length))
    return measure


def timed_children(staff: Staff, bar: int, *tags: str) -> Iterator[Sign]:
    for voice in staff.measures[bar - 1].iterchildren("voice"):
        yield from (Sign(bar, item.onset, item.element) for item in timed(voice) if item.element.tag in tags)


def free_stems(measure: Element) -> bool:
    """Says whether any stem or beam was fixed. With two voices, stems tell them apart, and stay."""
    if measure.find(".//staffMove") is not None:
        return False
    settings = measure.findall("voice/Beam/Fragment")
    if len(measure.xpath("voice[Chord]")) == 1:
        settings += measure.findall("voice/*/StemDirection")
    for setting in settings:
        remove(setting)
    return bool(settings)
