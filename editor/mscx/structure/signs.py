"""Setting a key, a clef or a tempo from some place on. No note changes its pitch."""

import re
from collections.abc import Collection

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.notation.signs import Clef, Key, parse_clef, parse_metre
from scorewright.core.notation.tempo import Tempo, parse_tempo
from scorewright.core.notation.time import Ticks
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.keys import MAX_SHOWN_FIFTHS, is_custom, key_for_player, shown_key, write_key
from scorewright.editor.mscx.elements.staves import Staff, check_number, chosen, signs_of
from scorewright.editor.mscx.elements.walk import Element, add, put, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.following import reshaping
from scorewright.editor.mscx.structure.remarks import StaffError
from scorewright.editor.mscx.structure.stems import FixedStems

_CLEF_GROUPS = {"PERC": "percussion", "TAB": "tablature"}
_DEFAULT_QUARTERS_PER_SECOND = 2.0


def set_key(
    file: ScoreFile, key: Key, bar: int = 1, staves: Collection[int] | None = None, *, written: bool = False
) -> list[str]:
    """Set the key up to the next change. It is the concert key, unless `written`. Percussion staves are passed over."""
    if key.custom or abs(key.fifths) > MAX_SHOWN_FIFTHS:
        raise UsageError(f"the key {key} needs a custom signature; give one of at most 7 sharps or flats")
    with reshaping(file) as every:
        check_number(bar, len(every[0].measures), "bar")
        pitched = [staff for staff in chosen(every, staves) if staff.is_pitched]
        if not pitched:
            raise UsageError("percussion staves have no key; name a pitched staff")
        for staff in pitched:
            named = every[staff.origin - 1]
            concert = key_for_player(key.fifths, -named.shown_above_concert(bar)) if written else key.fifths
            above = staff.shown_above_concert(bar)
            is_as_given = written and above == named.shown_above_concert(bar)
            shown = key.fifths if is_as_given else key_for_player(concert, above)
            if (signature := key_signature_at(staff, bar, shown)) is not None:
                put(write_key(signature, staff, shown, concert), "mode", key.mode or None)
        later = [sign.bar for sign in pitched[0].changes("KeySig") if sign.bar > bar]
    return [f"it holds until the key signature in bar {number}" for number in later[:1]]


def key_signature_at(staff: Staff, bar: int, shown: int) -> Element | None:
    """The signature that opens the bar, which is added if needed; None where the key before it already is `shown`."""
    signs = staff.changes("KeySig")
    own = signs.at(bar)
    earlier = signs.in_force(bar, -1)
    starts_section = bar == 1 or staff.score.xpath("Staff[1]/Measure[$n]/LayoutBreak[subtype='section']", n=bar - 1)
    if not starts_section and shown_key(earlier) == shown and not is_custom(earlier):
        remove(*own)
        return None
    return own[0] if own else staff.place(etree.Element("KeySig"), bar)


def set_clef(file: ScoreFile, clef: Clef, staff: int, bar: int = 1, onset: Ticks = 0) -> list[str]:
    """Set the clef up to the next change. Linked staves of the same kind follow."""
    kind = clef_type(clef)
    stems = FixedStems(file)
    with reshaping(file) as every:
        linked = chosen(every, [staff])
        check_number(bar, len(every[0].measures), "bar")
        if (group := every[staff - 1].group) != _CLEF_GROUPS.get(kind, "pitched"):
            raise StaffError("", staff, f" is a {group} staff, which takes no {clef} clef; replace its instrument")
        for each in linked:
            if each.group == group:
                for number in put_clef(each, kind, bar, onset):
                    stems.free(each, number)
    return stems.remarks()


def clef_type(clef: Clef) -> str:
    kind = names.CLEF_NAMES.get(clef)
    # Only MuseScore 4 has a C clef with an octave sign.
    if not kind or clef == parse_clef("unstated") or (clef.octave and clef.sign == "C"):
        raise UsageError(f"MuseScore has no clef {clef}; use treble, bass, alto, tenor, treble8vb or one like C1")
    return kind


def put_clef(staff: Staff, kind: str, bar: int, onset: Ticks) -> range:
    """Put the clef on one staff, and return the bars that it holds for."""
    signs = staff.changes("Clef")
    for sign in signs.at(bar, onset) or [staff.place(etree.Element("Clef"), bar, onset)]:
        put(sign, "concertClefType", kind)
        put(sign, "transposingClefType", kind)
    if (bar, onset) == (1, 0):
        for tag in ("defaultConcertClef", "defaultTransposingClef"):
            put(staff.setup, tag, None)
        put(staff.setup, "defaultClef", kind)
    ends = (sign.bar + 1 if sign.onset else sign.bar for sign in signs if sign[:2] > (bar, onset))
    return range(bar, next(ends, staff.bars.stop))


def set_tempo(file: ScoreFile, text: str, bar: int = 1, onset: Ticks = 0) -> list[str]:
    """`text` is as in a plan ("Allegro 4=120", "[4=90]"), or a number of quarters a minute; "" removes the mark."""
    try:
        tempo = parse_tempo(f"4={text.strip()}" if re.fullmatch(r"\s*\d+(\.\d+)?\s*", text) else text.strip())
    except ValueError as error:
        raise UsageError(str(error)) from None
    if tempo.value and tempo.value not in names.METRONOME_NOTES:
        raise UsageError(f"{text!r} counts in a note that has no metronome sign; write one such as 4=120")
    with reshaping(file) as every:
        check_number(bar, len(every[0].measures), "bar")
        if not tempo.value and (metre := signs_of(every, "TimeSig").in_force(bar, 0)) is not None:
            tempo = parse_tempo(text.strip(), parse_metre(f"{metre.findtext('sigN')}/{metre.findtext('sigD')}"))
        signs = signs_of(every, "Tempo")
        own = signs.at(bar, onset)
        if not text.strip():
            return _remove_tempo(own, bar)
        before = signs.in_force(bar, onset)
        pace = _DEFAULT_QUARTERS_PER_SECOND if before is None else float(before.findtext("tempo") or 2)
        for mark in own or [every[0].place(etree.Element("Tempo"), bar, onset)]:
            _write_tempo(mark, tempo, tempo.quarters_per_minute / 60 if tempo.quarters_per_minute else pace)
    if tempo.value or not tempo.words:
        return []
    return [f"it plays at 4={tempo.quarters_per_minute or pace * 60:g}; add a metronome mark to choose the speed"]


def _remove_tempo(marks: list[Element], bar: int) -> list[str]:
    remove(*marks)
    return [] if marks else [f"there was no tempo mark at that place in bar {bar}"]


def _write_tempo(mark: Element, tempo: Tempo, quarters_per_second: float) -> None:
    is_printed = bool(tempo.words or tempo.value)
    put(mark, "tempo", f"{quarters_per_second:.6g}")
    put(mark, "followText", None)
    put(mark, "visible", None if is_printed else 0)
    put(mark, "text", None)
    text = add(mark, "text", tempo.words)
    if tempo.value or not is_printed:
        opening, closing = ("(", ")") if tempo.in_brackets else ("", "")
        text.text = tempo.before + opening
        symbols = [f"metNote{names.METRONOME_NOTES[tempo.value or '4']}", *["space", "metAugmentationDot"] * tempo.dots]
        last = [add(text, "sym", symbol) for symbol in symbols][-1]
        last.tail = f" = {tempo.per_minute or f'{quarters_per_second * 60:g}'}{closing}{tempo.after}"
