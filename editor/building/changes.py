"""Changes of instrument, which MuseScore 3's import takes for the transposition of the whole part."""

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.score.model import Part, Score
from scorewright.core.score.players import instrument_changes
from scorewright.editor.finish import describe_instrument
from scorewright.editor.mscx.walk import Element, add, insert_at, remove


def restore_changes(score: Score, part: Part, element: Element, measures: list[list[Element]]) -> None:
    """The notes are at their right concert pitches already. `element` is the `<Part>`."""
    changes = instrument_changes(score, part)
    if changes:
        _set_transposition(element.findall("Instrument")[0], part.instrument)
    for number, instrument in changes.items():
        change = element.makeelement("InstrumentChange")
        # What is printed there, such as "muta in A", is a text of its own.
        add(change, "visible", 0)
        settings = add(change, "Instrument")
        add(settings, "trackName", instrument.name)
        _set_transposition(settings, instrument)
        describe_instrument(settings, instrument)
        add(change, "text", instrument.name)
        insert_at(measures[part.first_staff][number - 1], 0, change)


def _set_transposition(element: Element, instrument: Instrument) -> None:
    for old in element.xpath("transposeDiatonic | transposeChromatic"):
        remove(old)
    add(element, "transposeChromatic", instrument.transposition.chromatic, at=0)
    add(element, "transposeDiatonic", instrument.transposition.diatonic, at=0)
