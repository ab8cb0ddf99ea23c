"""A player's change of instrument within a part. As in a plan, the written notes stay and their sound changes."""

from dataclasses import replace

from lxml import etree

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.score.model import Part
from scorewright.editor.mscx.elements import names, pitches
from scorewright.editor.mscx.elements.finish import describe_instrument
from scorewright.editor.mscx.elements.keys import is_custom, key_for_player, printable, shown_key, write_key
from scorewright.editor.mscx.elements.staves import Staff, staves_of, transposition_of
from scorewright.editor.mscx.elements.walk import Element, fill, insert_at, remove
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.following import reshaping
from scorewright.editor.mscx.structure.new_parts import instrument_element
from scorewright.editor.mscx.structure.signs import key_signature_at
from scorewright.editor.mscx.writing.marks import nearest_clef


def part_instrument(part: Part, instrument: Instrument) -> Element:
    """An `<Instrument>` with the part's own names and clefs."""
    clefs = tuple(str(names.CLEFS[nearest_clef(clef)]) for clef in part.clefs)
    return instrument_element(replace(instrument, clefs=clefs), part.name, part.short_name)


def instrument_change(part: Part, instrument: Instrument) -> Element:
    change = etree.Element("InstrumentChange")
    change.append(part_instrument(part, instrument))
    describe_instrument(change[0], instrument)
    # What is printed there, such as "muta in A", is a text of its own.
    return fill(change, visible=0, text=instrument.name)


def change_instrument(file: ScoreFile, part: Part, bar: int, instrument: Instrument) -> set[int]:
    """Returns the bars that changed. Naming the instrument that the player already has removes the bar's change."""
    with reshaping(file):
        before = [staves_of(file)[staff] for staff in part.staves]
        own = [sign.element for staff in before for sign in staff.children(bar, "InstrumentChange")]
        held = before[0].instrument_at(bar, -1)
        if _is_same(own[-1].findall("Instrument")[0] if own else held, part, instrument):
            return set()
        for staff in before:
            # Each staff remembers the changes as they are when it is first asked.
            staff.instrument_at(bar)
        remove(*own)
        if not _is_same(held, part, instrument):
            insert_at(before[0].measures[bar - 1], 0, instrument_change(part, instrument))
        after = [staves_of(file)[staff] for staff in part.staves]
        return {bar}.union(*(_keep_written_music(old, new) for old, new in zip(before, after, strict=True)))


def _is_same(element: Element, part: Part, instrument: Instrument) -> bool:
    """MuseScore 4 may have guessed another id for the part's own instrument."""
    return (
        transposition_of(element) == instrument.transposition
        and element.xpath("Channel[1]/program/@value") == [str(instrument.program - 1)]
        and (instrument.name == part.instrument.name or element.findtext("instrumentId") == instrument.sound)
    )


def _keep_written_music(before: Staff, staff: Staff) -> set[int]:
    """A file holds sounding pitches, so these move with the transposition. Returns the bars in which some did."""

    def shift(bar: int, onset: int = 0) -> tuple[int, int]:
        old, new = (transposition_of(each.instrument_at(bar, onset)) for each in (before, staff))
        return new.chromatic - old.chromatic, new.fifths - old.fifths

    bars, moved = staff.bars, set()
    for bar, onset, element in (sign for n in bars for sign in staff.children(n, "Chord", "Harmony")):
        semitones, fifths = shift(bar, onset)
        for note in element.iterchildren("Note") if semitones or fifths else ():
            concert, written = pitches.spellings_of(note)
            pitches.set_pitch(note, staff, pitches.pitch_of(note) + semitones, concert + fifths, written)
            moved.add(bar)
        for letter in pitches.chord_letters(element) if staff.at_concert_pitch else ():
            pitches.move_letter(letter, fifths)
    signs = staff.changes("KeySig")
    places = {sign[:2] for sign in signs if shift(*sign[:2])[1]}
    if staff.at_concert_pitch:
        # The written key goes on, so the one that is shown changes with the instrument.
        places |= {(bar, 0) for bar in bars if shift(bar)[1] != shift(bar - 1)[1]}
    keys = {place: shown_key(key) for place in sorted(places) if not is_custom(key := signs.in_force(*place))}
    for (bar, onset), shown in keys.items():
        if staff.at_concert_pitch:
            shown = printable(shown + shift(bar, onset)[1])
        signature = next(iter(signs.at(bar, onset)), None)
        if signature is not None or (signature := key_signature_at(staff, bar, shown)) is not None:
            write_key(signature, staff, shown, key_for_player(shown, -staff.shown_above_concert(bar, onset)))
    return moved
