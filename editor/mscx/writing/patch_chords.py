"""Changing a saved `<Chord>` or `<Rest>` in place.

It is written twice, as it was read and as it is meant. Only what differs between those two is done to the saved one,
so whatever else that holds stays.
"""

from collections.abc import Container, Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from scorewright.core.notation.marks import Mark, find_mark
from scorewright.core.score.model import Event, Note
from scorewright.editor.mscx.elements.walk import GRACE_TAGS, Element, add, after_identity, remove
from scorewright.editor.mscx.reading.chords import marks_of
from scorewright.editor.mscx.reading.context import StaffContext
from scorewright.editor.mscx.writing.chords import OUTSIDE_THE_CHORD, Syllable, write_event, write_note
from scorewright.editor.mscx.writing.pairing import pair_notes

_CHORD_SETTINGS = ("visible", "small", "dots", "staffMove", "durationType", "duration", *GRACE_TAGS)
_NOTE_SETTINGS = ("visible", "small", "head", "fixed", "fixedLine", "play", "fret", "string")
_PITCH_TAGS = ("pitch", "tpc", "tpc2")
_HIGHEST_FRET = 24


def chord_key(event: Event) -> Hashable:
    """Equal for events whose `<Chord>` or `<Rest>` can be the same but for stem, beam and spanners."""
    own = frozenset(mark for mark in event.marks if mark.name not in OUTSIDE_THE_CHORD)
    # A mark of the whole chord is the same as that mark on each of its notes.
    notes = tuple(
        (
            *_position(note),
            note.accidental,
            note.enclosure,
            note.staff,
            own.union(mark for mark in note.marks if mark.name not in OUTSIDE_THE_CHORD) if note.marks else own,
        )
        for note in event.notes
    )
    is_tremolo = any(tuplet.strokes for tuplet in event.tuplets)
    return event.length, event.value, event.dots, event.grace, event.cue, is_tremolo, notes or own, event.lyrics


def _position(note: Note) -> tuple[Hashable, ...]:
    return note.step, note.octave - note.shift, note.alter, note.drum


def has_moved(before: Event, after: Event) -> bool:
    return set(map(_position, before.notes)) != set(map(_position, after.notes))


@dataclass
class ChordWriter:
    context: StaffContext
    # The notes whose accidental is printed though not needed, as the score was and as it is.
    courtesies: Container[Note]
    syllables: dict[Event, dict[int, Syllable]]

    def write(self, event: Event) -> Element:
        element = write_event(event, self.context, self.courtesies, self.syllables.get(event, {}))
        if event.notes and (stem := find_mark(event.marks, "stem")):
            _set_stem(element, stem)
        return element

    def patch(self, element: Element, before: Event, after: Event) -> None:
        """Change the element of `before` into that of `after`. Both are chords, or both are rests."""
        heads = dict(zip(before.notes, element.findall("Note"), strict=True))
        notes = pair_notes(before.notes, after.notes)
        for note, old in notes.items():
            self._patch_accidental(heads[old], old, note, after)
        if after.notes and (stem := find_mark(after.marks, "stem")) != find_mark(before.marks, "stem"):
            _set_stem(element, stem)
        if chord_key(before) == chord_key(after):
            return
        was, meant = (self._bare(event) for event in (before, after))
        _follow(element, was, meant, _CHORD_SETTINGS)
        self._follow_marks(element, was, meant)
        self._patch_lyrics(element, before, after)
        order = element.findall("Note")
        bracketed = element.xpath("Note[parentheses]")
        for note, old in notes.items():
            self._patch_note(heads[old], (old, before), (note, after))
        wanted = [
            heads[notes[n]] if n in notes else write_note(n, after, self.context, n in self.courtesies)
            for n in after.notes
        ]
        if has_moved(before, after) or len(order) != len(wanted):
            _set_notes(element, sorted(wanted, key=lambda head: int(head.findtext("pitch") or 0)))
        _regroup_parentheses(element, order, [head for head in bracketed if head.find("parentheses") is None])

    def _bare(self, event: Event) -> Element:
        return write_event(event, self.context, (), {lyric.verse: Syllable("", 0) for lyric in event.lyrics})

    def _follow_marks(self, element: Element, was: Element, meant: Element, gone: Iterable[Mark] = ()) -> None:
        old, new = (
            {etree.tostring(child): (child, marks) for child in each if (marks := marks_of(child, self.context))}
            for each in (was, meant)
        )
        unwanted = {mark for text in old.keys() - new.keys() for mark in old[text][1]}
        unwanted.update(mark._replace(side="") for mark in gone)
        # One sign may stand for two marks, of which one stays.
        parted: set[Mark] = set()
        for child in list(element):
            if unwanted.intersection(held := marks_of(child, self.context) or []):
                parted.update(held)
                remove(child)
        for text, (child, marks) in new.items():
            if text not in old or parted.intersection(marks):
                _put_in_order(element, child, meant)

    def _patch_lyrics(self, element: Element, before: Event, after: Event) -> None:
        olds, news = ({lyric.verse: lyric for lyric in event.lyrics} for event in (before, after))
        if olds == news:
            return
        saved = {int(lyric.findtext("no") or 0) + 1: lyric for lyric in element.iterchildren("Lyrics")}
        meant = self.write(after)
        written = dict(zip(news, meant.findall("Lyrics"), strict=True))
        for verse in olds.keys() - news.keys():
            remove(saved[verse])
        for verse, lyric in news.items():
            if verse not in olds:
                _put_in_order(element, written[verse], meant)
            elif lyric != olds[verse]:
                tags = ["syllabic", "ticks", "ticks_f"]
                if lyric.above != olds[verse].above:
                    tags.append("placement")
                if lyric.syllables != olds[verse].syllables:
                    tags.append("text")
                _take(saved[verse], written[verse], tags)

    def _patch_note(self, head: Element, before: tuple[Note, Event], after: tuple[Note, Event]) -> None:
        was, meant = (write_note(note, event, self.context, False) for note, event in (before, after))
        semitones = int(meant.findtext("pitch") or 0) - int(was.findtext("pitch") or 0)
        keeps_fret = all(was.findtext(tag) == meant.findtext(tag) for tag in ("fret", "string"))
        _follow(head, was, meant, _NOTE_SETTINGS)
        if any(was.findtext(tag) != meant.findtext(tag) for tag in _PITCH_TAGS):
            _take(head, meant, _PITCH_TAGS)
        if semitones and keeps_fret:
            self._fret_again(head, semitones)
        if before[0].drum != after[0].drum:
            _take(head, meant, ["head", "fixed", "fixedLine"])
        gone = {*before[0].marks, *before[1].marks} - {*after[0].marks, *after[1].marks}
        self._follow_marks(head, was, meant, gone)

    def _fret_again(self, head: Element, semitones: int) -> None:
        """A tablature's note stays on its string if it can. MuseScore finds a place for a note that has none."""
        fret = head.find("fret")
        if (
            fret is not None
            and self.context.is_tablature
            and 0 <= (new := int(fret.text or 0) + semitones) <= _HIGHEST_FRET
        ):
            fret.text = str(new)
            return
        remove(*head.xpath("fret | string"))

    def _patch_accidental(self, head: Element, old: Note, note: Note, event: Event) -> None:
        """Change only an accidental that was asked for. MuseScore adds and removes those that a pitch needs."""
        is_moved, is_courtesy = _position(old) != _position(note), note in self.courtesies
        is_same = (old.accidental, old.enclosure) == (note.accidental, note.enclosure)
        if not is_moved and is_same and (not is_courtesy or old in self.courtesies):
            return
        saved, meant = head.find("Accidental"), write_note(note, event, self.context, is_courtesy).find("Accidental")
        is_asked_for = meant is not None and meant.findtext("role") == "1"
        if not (is_moved or is_asked_for or old.enclosure or (old in self.courtesies and not note.accidental)):
            return
        if saved is not None and meant is not None and not is_moved:
            _take(saved, meant, ("bracket", "role", "subtype"))
            return
        if saved is not None:
            remove(saved)
        if meant is not None:
            head.insert(after_identity(head), meant)


def _set_stem(chord: Element, stem: Mark | None) -> None:
    remove(*chord.xpath("noStem | StemDirection"))
    if stem:
        add(chord, *(("noStem", 1) if stem.value == "none" else ("StemDirection", stem.value)))


def _follow(element: Element, was: Element, meant: Element, tags: Iterable[str]) -> None:
    _take(element, meant, [tag for tag in tags if was.findtext(tag) != meant.findtext(tag)])


def _take(element: Element, meant: Element, tags: Iterable[str]) -> None:
    """Give `element` the child of each tag that `meant` has, or none."""
    for tag in tags:
        old, new = element.find(tag), meant.find(tag)
        if new is None:
            if old is not None:
                remove(old)
        elif old is None:
            _put_in_order(element, new, meant)
        else:
            old.text, old[:] = new.text, list(new)


def _put_in_order(element: Element, child: Element, meant: Element) -> None:
    """A copy of `child`, after the kinds that it follows in `meant`: MuseScore reads dots only before the value."""
    earlier = {sibling.tag for sibling in meant[: meant.index(child) + 1]}
    after = max((n + 1 for n, sibling in enumerate(element) if sibling.tag in earlier), default=0)
    if child.tag == "dots":
        after = min(after, element.index(element.findall("durationType")[0]))
    element.insert(max(after, after_identity(element)), deepcopy(child))


def _set_notes(chord: Element, heads: list[Element]) -> None:
    old = chord.findall("Note")
    if old != heads:
        index = chord.index(old[0])
        remove(*old)
        chord[index:index] = heads


def _regroup_parentheses(chord: Element, order: list[Element], freed: list[Element]) -> None:
    """A bracket round several notes names them by their places in the chord, which were `order`."""
    heads = chord.findall("Note")
    for group in chord.findall("NoteParenGroup"):
        for index in group.findall("Notes/NoteIdx"):
            head = order[int(index.text or 0)]
            if head in heads and head not in freed:
                index.text = str(heads.index(head))
            else:
                remove(index)
        if group.find("Notes/NoteIdx") is None:
            remove(group)
