"""The notes, chords and rests of one voice as MusicXML."""

from collections.abc import Iterator
from math import prod

from scorewright.core.musicxml.markup import NOTE_TYPES, ONE_LINE_STEPS, SYLLABICS, element, no, number, text, yes
from scorewright.core.musicxml.writing.links import Links
from scorewright.core.musicxml.writing.marks import marks_xml
from scorewright.core.notation.marks import MARKS, Mark, find_mark
from scorewright.core.notation.pitch import ACCIDENTALS, moved
from scorewright.core.notation.time import Ticks, beam_count, value_of
from scorewright.core.rules.frets_and_drums import head_of, is_slash, open_string
from scorewright.core.rules.tuplets import counted_length
from scorewright.core.score.model import Beam, Event, Lyric, Note, Part, Tuplet

_GRACES = {"": "", "grace": "<grace/>", "slash": '<grace slash="yes"/>', "after": '<grace steal-time-previous="25"/>'}
_LOOKS = {name for name, kind in MARKS.items() if kind.group == "look"}


class NoteWriter:
    """Writes one voice of one staff, bar after bar."""

    def __init__(self, part: Part, part_id: str, staff: int, voice: int, links: Links) -> None:
        self.part, self.part_id, self.staff, self.links = part, part_id, staff, links
        self.voice = f"<voice>{voice}</voice>"
        self.has_staves = len(part.clefs) > 1
        # Verses whose last syllable ended in a hyphen.
        self.in_word: set[int] = set()

    def write(self, events: list[Event], beams: list[Beam], unit: Ticks) -> list[str]:
        """One string an event; `unit` is the length of one division."""
        beam_xml = _beams(events, beams)
        rhythms = _tuplets(events) if any(event.tuplets for event in events) else {}
        return [self._event(event, unit, beam_xml[n], *rhythms.get(n, ("", ""))) for n, event in enumerate(events)]

    def _event(self, event: Event, unit: Ticks, beams: str, ratio: str, brackets: str) -> str:
        opening = _GRACES[event.grace] + ("<cue/>" if event.cue else "")
        duration = "" if event.grace else f"<duration>{event.length // unit}</duration>"
        if not event.notes:
            return self._rest(event, opening, duration, ratio, beams, brackets)
        pieces = []
        for index, note in enumerate(event.notes):
            marks = event.marks + note.marks if note.marks else event.marks
            marks = marks and [mark for mark in marks if mark.name in _LOOKS]
            pieces += [
                _note_tag(event, marks) if marks else "<note>",
                opening,
                "<chord/>" if index else "",
                self._pitch(note),
                duration,
                '<tie type="stop"/>' if note.tied_from and not event.cue else "",
                '<tie type="start"/>' if note.tie and note in self.links.tied and not event.cue else "",
                f'<instrument id="{self.part_id}-I{note.drum.key + 1}"/>' if note.drum else "",
                self.voice,
                _value(event, marks),
                _accidental(note) if note.accidental else "",
                ratio,
                _stem_and_head(note, event, marks) if marks or note.drum else "",
                f"<staff>{note.staff or self.staff}</staff>" if self.has_staves else "",
                "" if index else beams,
                self._notations(event, note, index == 0, "" if index else brackets),
                "".join(map(self._lyric, event.lyrics)) if event.lyrics and not index else "",
                "</note>",
            ]
        return "".join(pieces)

    def _rest(self, event: Event, opening: str, duration: str, ratio: str, beams: str, brackets: str) -> str:
        position, staff = find_mark(event.marks, "at"), find_mark(event.marks, "staff")
        place = text("display-step", position.value[0]) + text("display-octave", position.value[1]) if position else ""
        content = [
            opening,
            element("rest", place, measure=yes(not event.value)),
            duration,
            self.voice,
            _value(event, event.marks) if event.value else "",
            ratio,
            text("staff", min(int(staff.value), len(self.part.clefs)) if staff else self.staff)
            if self.has_staves
            else "",
            beams,
            self._notations(event, None, True, brackets),
            *map(self._lyric, event.lyrics),
        ]
        return element("note", "".join(content), print_object=no(find_mark(event.marks, "hidden")))

    def _pitch(self, note: Note) -> str:
        if note.drum:
            step, octave = moved(note.step, note.octave, -ONE_LINE_STEPS if self.part.instrument.lines == 1 else 0)
            return element("unpitched", text("display-step", step) + text("display-octave", max(octave, 0)))
        alter = f"<alter>{number(note.alter)}</alter>" if note.alter else ""
        return f"<pitch><step>{note.step}</step>{alter}<octave>{note.octave}</octave></pitch>"

    def _notations(self, event: Event, note: Note | None, is_first: bool, content: str) -> str:
        marks = event.marks if is_first else [mark for mark in event.marks if mark.name in ("arp", "lv")]
        if note is not None:
            if note.tied_from:
                content += '<tied type="stop"/>'
            if note.tie:
                content += '<tied type="start"/>'
            if note.marks:
                marks = marks + note.marks + self._missing_fret(note)
        if is_first and event in self.links.arrivals:
            content += element(self.links.arrivals[event], type="stop", number=1)
        if marks:
            if is_first and event in self.links.short_trills:
                marks = [*marks, Mark("trill-end")]
            numbers = self.links.slur_numbers
            numbered = [Mark(m.name, numbers[m.value], m.side) if m.is_slur else m for m in marks]
            content += marks_xml(tuple(numbered), self.staff)
        return f"<notations>{content}</notations>" if content else ""

    def _missing_fret(self, note: Note) -> list[Mark]:
        string = find_mark(note.marks, "string")
        is_tab = self.part.clefs[(note.staff or self.staff) - 1].sign == "TAB"
        if not is_tab or not string or find_mark(note.marks, "fret"):
            return []
        open_pitch = open_string(self.part.instrument, int(string.value))
        return [Mark("fret", str(int(note.midi) - open_pitch))] if open_pitch and note.midi >= open_pitch else []

    def _lyric(self, lyric: Lyric) -> str:
        continues, last = lyric.verse in self.in_word, len(lyric.syllables) - 1
        self.in_word.discard(lyric.verse)
        if lyric.hyphen:
            self.in_word.add(lyric.verse)
        syllables = []
        for index, syllable in enumerate(lyric.syllables):
            syllabic = SYLLABICS.get((continues and index == 0, lyric.hyphen and index == last), "single")
            syllables.append(f"<syllabic>{syllabic}</syllabic>{text('text', syllable)}")
        extend = "<extend/>" if lyric.extends else ""
        placement = ' placement="above"' if lyric.above else ""
        return f'<lyric number="{lyric.verse}"{placement}>{"<elision>‿</elision>".join(syllables)}{extend}</lyric>'


def _value(event: Event, marks: list[Mark]) -> str:
    size = ' size="cue"' if event.cue or (marks and find_mark(marks, "small")) else ""
    return f"<type{size}>{NOTE_TYPES[event.value]}</type>{'<dot/>' * event.dots}"


def _note_tag(event: Event, marks: list[Mark]) -> str:
    if find_mark(marks, "hidden"):
        return '<note print-object="no">'
    return '<note dynamics="0">' if is_slash(event) else "<note>"


def _accidental(note: Note) -> str:
    enclosure = {"": "", "(": ' parentheses="yes"', "[": ' bracket="yes"'}[note.enclosure]
    return f"<accidental{enclosure}>{ACCIDENTALS[note.accidental][1]}</accidental>"


def _stem_and_head(note: Note, event: Event, marks: list[Mark]) -> str:
    stem, in_brackets = find_mark(marks, "stem"), find_mark(marks, "paren")
    head = head_of(note, event) or (note.drum.head if note.drum else "normal")
    notehead = text("notehead", head, parentheses=yes(in_brackets)) if head != "normal" or in_brackets else ""
    return (text("stem", stem.value) if stem else "") + notehead


def _beams(events: list[Event], beams: list[Beam]) -> list[str]:
    """The plan gives the outer beam; the inner ones and their hooks follow from the values."""
    written = [""] * len(events)
    if beams.count("none") == len(beams):
        return written
    for are_graces in (False, True):
        beamed = [n for n, event in enumerate(events) if beams[n] != "none" and bool(event.grace) == are_graces]
        counts = [max(1, beam_count(events[n].value)) for n in beamed]
        for place, n in enumerate(beamed):
            written[n] = f'<beam number="1">{beams[n]}</beam>'
            before = counts[place - 1] if place and beams[n] != "begin" else 0
            after = counts[place + 1] if place + 1 < len(beamed) and beams[n] != "end" else 0
            for level in range(2, counts[place] + 1):
                if after >= level:
                    state = "continue" if before >= level else "begin"
                else:
                    state = "end" if before >= level else "forward hook" if beams[n] == "begin" else "backward hook"
                written[n] += f'<beam number="{level}">{state}</beam>'
    return written


def _tuplets(events: list[Event]) -> dict[int, tuple[str, str]]:
    """For each event in a tuplet: its time modification, and the brackets that it starts or stops."""
    members: dict[Tuplet, list[int]] = {}
    for n, event in enumerate(events):
        for tuplet in event.tuplets:
            members.setdefault(tuplet, []).append(n)
    units = {
        tuplet: value_of(counted_length(tuplet, [events[n] for n in inside])) for tuplet, inside in members.items()
    }
    found = {}
    for n, event in enumerate(events):
        if event.tuplets:
            actual, normal = prod(t.actual for t in event.tuplets), prod(t.normal for t in event.tuplets)
            ratio = f"<actual-notes>{actual}</actual-notes><normal-notes>{normal}</normal-notes>"
            if len(event.tuplets) == 1 and (unit := units[event.tuplets[0]]) and unit != (event.value, event.dots):
                ratio += text("normal-type", NOTE_TYPES[unit[0]]) + "<normal-dot/>" * unit[1]
            found[n] = element("time-modification", ratio), "".join(_brackets(event, n, members, units))
    return found


def _brackets(
    event: Event, n: int, members: dict[Tuplet, list[int]], units: dict[Tuplet, tuple[str, int] | None]
) -> Iterator[str]:
    for level, tuplet in enumerate(event.tuplets, 1):
        is_first = members[tuplet][0] == n
        if tuplet.strokes:
            yield element("ornaments", text("tremolo", tuplet.strokes, type="start" if is_first else "stop"))
        elif is_first:
            unit = units[tuplet]
            kind = text("tuplet-type", NOTE_TYPES[unit[0]]) + "<tuplet-dot/>" * unit[1] if unit else ""
            counts = element("tuplet-actual", text("tuplet-number", tuplet.actual) + kind)
            counts += element("tuplet-normal", text("tuplet-number", tuplet.normal) + kind)
            bracket = {"h": "no", "n": "no", "b": "yes"}.get(tuplet.style)
            shown = "none" if tuplet.style == "h" else None
            yield element("tuplet", counts, type="start", number=level, bracket=bracket, show_number=shown)
    for level, tuplet in reversed(list(enumerate(event.tuplets, 1))):
        if members[tuplet][-1] == n and not tuplet.strokes:
            yield element("tuplet", type="stop", number=level)
