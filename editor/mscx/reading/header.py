"""The parts, titles, brackets and page of an MSCX."""

from dataclasses import replace

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import find_instrument, identify_instrument
from scorewright.core.musicxml.reading.losses import Losses
from scorewright.core.musicxml.reading.parts import part_id_for, pitched_instrument
from scorewright.core.notation.pitch import pitch_name, spell
from scorewright.core.notation.signs import Clef, parse_clef
from scorewright.core.plan.schema import PlanBar
from scorewright.core.score.model import Group, Part
from scorewright.core.score.source_layout import MM_PER_INCH, PageGeometry
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.drums import drawn_drum
from scorewright.editor.mscx.elements.staves import transposition_of
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.reading.context import words_of
from scorewright.editor.mscx.reading.unread import Lose

_TEXT_STYLES = {
    "title": "title",
    "subtitle": "subtitle",
    "composer": "composer",
    "lyricist": "lyricist",
    "poet": "lyricist",
    "instrument name (part)": "part_name",
    "instrument_excerpt": "part_name",
}
_BRACKETS = names.inverse(names.BRACKETS)


def read_parts(pairs: list[tuple[Element, list[Element]]], losses: Losses) -> list[Part]:
    parts: list[Part] = []
    taken = set(PlanBar.model_fields)
    for element, staves in pairs:
        clefs = tuple(_opening_clef(element, n, staff) for n, staff in enumerate(staves))
        name = words_of(element.find("Instrument/longName"))
        instrument = _instrument(element, name or element.findtext("trackName", ""), staves, clefs, losses)
        part = Part(
            part_id_for(name or instrument.name, taken), name, instrument, clefs, parts[-1].staves.stop if parts else 0
        )
        part.short_name = words_of(element.find("Instrument/shortName"))
        part.small = all(staff.findtext("StaffType/small") == "1" for staff in element.iterchildren("Staff"))
        parts.append(part)
        taken.add(part.id)
    return parts


def _opening_clef(part: Element, index: int, staff: Element) -> Clef:
    settings = part.findall("Staff")[index]
    if (kind := settings.find("StaffType")) is not None and kind.get("group") in ("tablature", "percussion"):
        return parse_clef("tab" if kind.get("group") == "tablature" else "percussion")
    if settings.findtext("StaffType/clef") == "0" and settings.findtext("defaultClef", "G") == "G":
        return parse_clef("none")
    header = staff.find("Measure/voice")
    clef = None if header is None else next(header.iterchildren("Clef", "Chord", "Rest"), None)
    stated = None if clef is None else clef.findtext("transposingClefType")
    name = stated or settings.findtext("defaultTransposingClef") or settings.findtext("defaultClef") or "G"
    return names.CLEFS.get(name, parse_clef("treble"))


def _instrument(part: Element, name: str, staves: list[Element], clefs: tuple[Clef, ...], losses: Losses) -> Instrument:
    element = part.findall("Instrument")[0]
    transposition, sound = transposition_of(element), element.findtext("instrumentId")
    program = next((int(found.get("value", 0)) + 1 for found in element.iterfind("Channel/program")), None)
    found = identify_instrument(name, sound, program, transposition)
    lines = int(part.findtext("Staff/StaffType/lines") or 5)
    if element.findtext("useDrumset") == "1":
        drums = found if found and found.kit else find_instrument("drum set")
        kit = tuple(
            drawn_drum(entry.findtext("name", ""), int(entry.get("pitch", 0)), entry, lines)
            for entry in element.iterchildren("Drum")
            if entry.findtext("head")
        )
        return replace(drums, kit=kit or drums.kit, lines=lines)
    has_tab = any(clef.sign == "TAB" for clef in clefs)
    is_sung = len(staves) == 1 and next(staves[0].iter("Lyrics"), None) is not None
    found = pitched_instrument(found, name, program or 0, losses, has_tab=has_tab, is_sung=is_sung)
    if has_tab:
        pitches = (int(string.text or 0) + transposition.chromatic for string in element.iterfind("StringData/string"))
        strings = tuple(pitch_name(*spell(pitch)) for pitch in pitches)
        found = replace(found, strings=strings or found.strings or find_instrument("guitar").strings)
    return replace(found, transposition=transposition, lines=found.lines if has_tab else lines)


def read_credits(score: Element, lose: Lose) -> dict[str, str]:
    """The title and other credits. What is printed outranks the file's properties."""
    stated = {
        names.PROPERTIES[name]: tag.text
        for tag in score.iterchildren("metaTag")
        if (name := tag.get("name")) in names.PROPERTIES and tag.text
    }
    printed: dict[str, str] = {}
    for text in score.xpath("Staff[1]/VBox[not(preceding-sibling::Measure)]/Text"):
        name, words = _TEXT_STYLES.get(text.findtext("style", "").lower()), words_of(text.find("text"))
        if name and name not in printed:
            # The opus and the arranger are printed under the composer and the lyricist.
            printed[name] = "\n".join(
                line for line in words.splitlines() if line not in (stated.get("opus"), stated.get("arranger"))
            )
        elif words:
            lose(f"the page text {words[:60]!r}", text)
    return {name: words[:2000] for name, words in (stated | printed).items() if words}


def read_groups(pairs: list[tuple[Element, list[Element]]], parts: list[Part]) -> list[Group]:
    groups = []
    for index, ((element, _), part) in enumerate(zip(pairs, parts, strict=True)):
        for bracket in element.iterfind("Staff[1]/bracket"):
            last_staff = part.first_staff + int(bracket.get("span", 1)) - 1
            last = max(n for n, other in enumerate(parts) if other.first_staff <= max(last_staff, part.first_staff))
            if last > index and bracket.get("type") in _BRACKETS:
                barlines = element.findtext("Staff[last()]/barLineSpan", "0") != "0"
                groups.append(Group(index, last, _BRACKETS[bracket.get("type", "")], barlines))
    return groups


def read_page(style: Element | None) -> PageGeometry | None:
    if style is None or style.find("pageWidth") is None:
        return None

    def size(tag: str, usual: float) -> float:
        return round(float(style.findtext(tag) or usual / MM_PER_INCH) * MM_PER_INCH, 1)

    width, left = size("pageWidth", 210), size("pageOddLeftMargin", 10)
    right = max(0, round(width - left - size("pagePrintableWidth", width - 2 * left), 1))
    space = float(style.findtext("Spatium") or style.findtext("spatium") or 1.75)
    return PageGeometry(
        width,
        size("pageHeight", 297),
        left,
        right,
        size("pageOddTopMargin", 10),
        size("pageOddBottomMargin", 20),
        space,
    )
