"""Cutting the start out of a score, and leaving in it nothing that one engraver would print and another hide."""

import re
from collections import defaultdict
from pathlib import Path

from lxml import etree

from benchmarks.engravers.job import Look
from benchmarks.musicxml import Element, timed_elements, written_pitch

MARGIN_MM = 14
# Positions were made for the pages of the source, and mean nothing on ours.
POSITIONS = ("default-x", "default-y", "relative-x", "relative-y", "width", "color", "bezier-x", "bezier-y")
ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
ORDER_OF_SHARPS = "FCGDAEB"
# A part with syllables on fewer of its notes is not sung.
MIN_SUNG_SHARE = 0.1
LINES = ("wedge", "octave-shift", "pedal", "dashes", "bracket")


def write_score(score: Element, path: Path) -> None:
    etree.indent(score)
    etree.ElementTree(score).write(path, encoding="UTF-8", xml_declaration=True)


def cut_excerpt(score: Element, bars: int) -> None:
    _remove_labels(score)
    remove(score, f"part/measure[position() > {bars}] | credit | defaults | //print | //measure-style[multiple-rest]")
    etree.strip_attributes(score, *POSITIONS)
    # Engravers print further credits over the title.
    remove(score, "identification/creator[not(@type='composer' or @type='lyricist')]")
    # musicxml2ly loses the flat of "B♭ Clarinet" from these; the plain names hold it too.
    remove(score, "//part-name-display | //part-abbreviation-display")
    _remove_hidden(score)
    _separate_words_from_dynamics(score)
    for part in score.findall("part"):
        _remove_unfinished_curves(part)
        _finish_lines(part)
        _add_missing_accidentals(part)


def set_paper(score: Element, look: Look) -> None:
    def tenths(tag: str, millimetres: float) -> str:
        return f"<{tag}>{10 * millimetres / look.staff_space_mm:.2f}</{tag}>"

    margins = "".join(tenths(f"{side}-margin", MARGIN_MM) for side in ("left", "right", "top", "bottom"))
    defaults = f"""<defaults>
        <scaling><millimeters>{4 * look.staff_space_mm:.3f}</millimeters><tenths>40</tenths></scaling>
        <page-layout>{tenths("page-height", look.height_mm)}{tenths("page-width", look.width_mm)}
        <page-margins type="both">{margins}</page-margins></page-layout></defaults>"""
    remove(score, "defaults")
    score.xpath("credit | part-list")[0].addprevious(etree.fromstring(defaults))


def remove(root: Element, path: str) -> None:
    for element in root.xpath(path):
        element.getparent().remove(element)


def _remove_labels(score: Element) -> None:
    """Analysts label themes with lyrics, a letter here and there, which no edition would print."""
    for part in score.findall("part"):
        if part.xpath("count(.//note[lyric])") < MIN_SUNG_SHARE * part.xpath("count(.//pitch)"):
            remove(part, ".//lyric[string-length(text) < 3]")


def _remove_hidden(score: Element) -> None:
    for note in score.xpath("//note[not(rest)][@print-object='no' or notehead='none']"):
        _remove_note(note)
    for tuplet in score.xpath("//notations[@print-object='no']/tuplet | //note[@print-object='no']//tuplet"):
        tuplet.attrib.update({"bracket": "no", "show-number": "none"})
    remove(score, "//note[notations[@print-object='no']/tied]/tie")
    remove(score, "//notations[@print-object='no']/*[not(self::tuplet)]")
    remove(score, "//note[@print-object='no']/notations/*[not(self::tuplet)] | //note[@print-object='no']/lyric")
    remove(score, "//*[self::lyric or self::harmony or self::direction][@print-object='no']")
    remove(score, "//direction[direction-type/*[@print-object='no']] | //staff-details[@print-object][not(*)]")
    # MuseScore writes <cue/> on any note that is not played back; other engravers would shrink or skip it.
    remove(score, "//note/cue")
    # A page cannot be read without these, so they are shown rather than removed.
    for sign in score.xpath("//*[self::time or self::key or self::clef or self::notations][@print-object]"):
        del sign.attrib["print-object"]


def _remove_note(note: Element) -> None:
    """Take a note out and keep its time: the chord's next note or a hidden rest stands in its place."""
    following = note.getnext()
    heads_chord = note.find("chord") is None and following is not None and following.find("chord") is not None
    if heads_chord:
        assert following is not None
        remove(following, "chord")
        for tuplet in note.findall("notations/tuplet"):
            etree.SubElement(following, "notations").append(tuplet)
    if heads_chord or note.xpath("chord | grace"):
        remove(note, ".")
    else:
        remove(note, "pitch | unpitched | cue | tie | accidental | stem | notehead | beam")
        note.insert(0, etree.Element("rest"))
        note.set("print-object", "no")


def _separate_words_from_dynamics(score: Element) -> None:
    """In "p dolce" the page shows one dynamic and a word. musicxml2ly also fails on a dynamic with a space in it."""
    for other in score.xpath("//direction-type/dynamics/other-dynamics"):
        text = (other.text or "").strip()
        if not re.fullmatch("[fmprsz]+", text):
            holder = etree.Element("direction-type")
            etree.SubElement(holder, "words", {"font-style": "italic"}).text = text
            other.xpath("../..")[0].addnext(holder)
            remove(other, ".")
    remove(score, "//direction-type[dynamics and not(dynamics/*)]")


def _remove_unfinished_curves(part: Element) -> None:
    """Drop the ties and slurs whose other end was cut off or hidden."""
    events = sorted(timed_elements(part), key=lambda event: (event.bar, event.onset, event.length > 0))
    open_curves: dict[tuple[str, str | None], Element] = {}
    for event in events:
        for curve in sorted(event.element.iter("slur", "tied"), key=lambda curve: curve.get("type") != "stop"):
            if curve.tag == "slur":
                key: tuple[str, str | None] = ("slur", curve.get("number", "1"))
            else:
                key = (event.element.findtext("voice", ""), written_pitch(event.element))
            if curve.get("type") == "start":
                open_curves[key] = curve
            elif curve.get("type") == "stop" and open_curves.pop(key, None) is None and curve.tag == "tied":
                # A tie may cross into another voice.
                for other in [other for other in open_curves if other[1] == key[1]][-1:]:
                    del open_curves[other]
    for curve in open_curves.values():
        if curve.tag == "tied":
            remove(curve, "../../tie[@type='start']")
        remove(curve, ".")
    remove(part, ".//notations[not(*)]")


def _finish_lines(part: Element) -> None:
    """End, at the last barline, each hairpin, octave line or pedal line that the cut left open."""
    open_lines: dict[tuple[str, str], str] = {}
    for event in sorted(timed_elements(part), key=lambda event: (event.bar, event.onset)):
        for line in event.element.iter(*LINES):
            key = (str(line.tag), line.get("number", "1"))
            if line.get("type") == "stop":
                open_lines.pop(key, None)
            else:
                open_lines[key] = event.element.findtext("staff", "1")
    for (tag, number), staff in open_lines.items():
        stop = f'<direction-type><{tag} type="stop" number="{number}"/></direction-type><staff>{staff}</staff>'
        part.xpath("measure[last()]/note")[-1].addnext(etree.fromstring(f"<direction>{stop}</direction>"))


def _add_missing_accidentals(part: Element) -> None:
    """Verovio prints only the accidentals that the file names, even where the pitch then reads wrongly."""
    fifths = 0
    altered: dict[int, dict[tuple[str | None, ...], int]] = defaultdict(dict)
    for bar, _, _, element in sorted(timed_elements(part), key=lambda e: (e.bar, e.onset, e.length > 0)):
        fifths = int(element.findtext("key/fifths") or fifths)
        step = element.findtext("pitch/step")
        if step is None:
            continue
        place = (element.findtext("staff"), step, element.findtext("pitch/octave"))
        alter = round(float(element.findtext("pitch/alter") or 0))
        in_key = (fifths - ORDER_OF_SHARPS.index(step) + 6) // 7
        if element.find("accidental") is None:
            if element.find("tie[@type='stop']") is not None or alter == altered[bar].get(place, in_key):
                continue
            accidental = etree.Element("accidental")
            accidental.text = ACCIDENTALS[alter]
            element.xpath("pitch | duration | tie | instrument | voice | type | dot")[-1].addnext(accidental)
        altered[bar][place] = alter
