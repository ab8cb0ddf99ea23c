"""Bringing the saved beams and stems of a changed voice into line with its notes, and touching no others."""

from collections.abc import Container

from scorewright.core.notation.marks import find_mark
from scorewright.core.notation.signs import Clef
from scorewright.core.rules.beams import beam_groups, default_beams
from scorewright.core.rules.defaults import usual_stems
from scorewright.core.score.model import Bar, Event
from scorewright.editor.mscx.elements.walk import Element, remove
from scorewright.editor.mscx.reading.auto_beams import is_automatic, saved_beams
from scorewright.editor.mscx.writing.voices import Pieces, set_beam

_JOINED = ("continue", "end")


def set_beams(events: list[Event], pieces: dict[Event, Pieces], saved: Container[Event], bar: Bar) -> None:
    """A `saved` chord keeps its beam's setting wherever that still gives the beam that is meant."""
    main = [event for event in events if not event.grace]
    wanted = default_beams(main, [event.beam for event in main], bar, manual=False)
    # Left to MuseScore where it would do the same, since its own beams follow later edits.
    is_left = not any(event.beam for event in main) and is_automatic(main, bar)

    def state(n: int) -> None:
        set_beam(pieces[main[n]].chord, main[n], "" if is_left else wanted[n])

    for n, event in enumerate(main):
        if event not in saved:
            state(n)
    modes = [pieces[event].chord.findtext("BeamMode", "auto") for event in main]
    for n, beam in enumerate(saved_beams(main, modes, bar)):
        if (beam in _JOINED) != (wanted[n] in _JOINED):
            state(n)
            if n and wanted[n] in _JOINED and modes[n - 1] in ("no", "auto"):
                state(n - 1)


def free_stems(
    events: list[Event],
    pieces: dict[Event, Pieces],
    moved: Container[Event],
    bar: Bar,
    clefs: list[tuple[int, Clef]],
    voice: int | None,
) -> list[Element]:
    """A file may state stems that a passage does not show, as they look usual. They go where they no longer would."""
    freed: list[Element] = []
    for group in beam_groups(events, bar, manual=False):
        if not any(event in moved for event in group) or any(find_mark(event.marks, "stem") for event in group):
            continue
        owners = [element for event in group for element in (*pieces[event].beams, pieces[event].chord)]
        usual = usual_stems(group, clefs, voice)
        if usual and any(stem.text not in usual for owner in owners for stem in owner.iterchildren("StemDirection")):
            freed += [setting for owner in owners for setting in owner.xpath("StemDirection | Fragment")]
    remove(*freed)
    return freed
