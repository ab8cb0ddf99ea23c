"""Changing a bar's repeats, barline and jumps."""

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.score.model import Bar
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.walk import Element, add, fill, insert_at, make, remove
from scorewright.editor.mscx.reading.frame import last_barline, word_of


def frame_of(bar: Bar) -> tuple[bool, int, str, frozenset[str]]:
    return (
        bar.repeat_start,
        bar.repeat_times,
        "" if bar.repeat_times else bar.barline,
        frozenset((*bar.signs, *bar.jumps)),
    )


def write_frame(bar: Bar, old: Bar, measures: list[Element], version: float) -> None:
    """`measures` are the bar's in each staff; all but the barline is kept in the top one."""
    top = measures[0]
    if (bar.repeat_start, bar.repeat_times) != (old.repeat_start, old.repeat_times):
        remove(*(sign for measure in measures for sign in measure.xpath("startRepeat | endRepeat")))
        if bar.repeat_times:
            add(top, "endRepeat", bar.repeat_times, at=0)
        if bar.repeat_start:
            add(top, "startRepeat", at=0)
    if frame_of(bar)[1:3] != frame_of(old)[1:3]:
        for measure in measures:
            _write_barline(measure, bar)
    wanted = [*bar.signs, *bar.jumps]
    for element in top.xpath("Marker | Jump"):
        if (word := word_of(element)) in wanted:
            wanted.remove(word)
        elif word is not None:
            remove(element)
    for word in wanted:
        top.insert(0, _marker(word, version) if word in names.MARKERS else _jump(word, version))


def refuse_later_barline(bar: Bar, version: float) -> None:
    """Refuse a barline that this format lacks. A build writes it anyway, for later versions to read."""
    if bar.barline in names.LATER_BARLINES and version < 3.02 and not bar.repeat_times:
        styles = ", ".join([*names.BARLINES, *names.SHORT_BARLINES, "none"])
        raise UsageError(f"this MuseScore file cannot hold a {bar.barline} barline; use one of {styles}")


def _write_barline(measure: Element, bar: Bar) -> None:
    if (old := last_barline(measure)) is not None:
        remove(old)
    if not bar.barline or bar.repeat_times:
        return
    barline = etree.Element("BarLine")
    if bar.barline == "none":
        add(barline, "visible", 0)
    elif bar.barline in names.SHORT_BARLINES:
        fill(barline, span=0, **dict(zip(names.BARLINE_ENDS, names.SHORT_BARLINES[bar.barline], strict=True)))
    else:
        add(barline, "subtype", (names.BARLINES | names.LATER_BARLINES)[bar.barline])
    insert_at(measure, bar.length, barline)


def _style(side: str, version: float) -> str:
    return f"repeat_{side.lower()}" if version >= 4 else f"Repeat Text {side}"


def _marker(word: str, version: float) -> Element:
    label, symbol = names.MARKERS[word]
    element = make("Marker", style=_style("Left" if symbol else "Right", version))
    text = add(element, "text", None if symbol else word)
    if symbol:
        add(text, "sym", symbol)
    add(element, "label", label)
    if version >= 4.6:
        # Without it, any marker is a Fine.
        add(element, "markerType", label)
    return element


def _jump(word: str, version: float) -> Element:
    element = make("Jump", style=_style("Right", version), text=word)
    until = word.rpartition(" al ")[2].lower() if " al " in word else "end"
    target = "start" if word.startswith("D.C.") else "segno"
    return fill(element, jumpTo=target, playUntil=until, continueAt="codab" if until == "coda" else "")
