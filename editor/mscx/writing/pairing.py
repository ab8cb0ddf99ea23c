"""Telling which chord of a changed bar is which chord of the bar as it was, and which note is which."""

from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from itertools import product

from scorewright.core.score.model import Event, Note

_Voices = list[list[Event]]


def pair_events(before: _Voices, after: _Voices) -> dict[Event, Event]:
    """From each event of `after` that stands for one of `before`, to that one."""
    pairs: dict[Event, Event] = {}

    def match(olds: list[Event], news: list[Event], key: Callable[[Event], Hashable]) -> None:
        taken = set(pairs.values())
        waiting: dict[Hashable, list[Event]] = {}
        for old in (old for old in olds if old not in taken):
            waiting.setdefault(key(old), []).append(old)
        for new in (new for new in news if new not in pairs):
            if alike := waiting.get(key(new)):
                pairs[new] = alike.pop(0)

    voices = list(zip(before, after, strict=False))
    # A whole voice may have stayed, or moved to another's place.
    for olds, news in (*voices, *product(before, after)):
        if list(map(_whole, olds)) == list(map(_whole, news)):
            match(olds, news, _whole)
    for olds, news in voices:
        if list(map(_rhythm, olds)) == list(map(_rhythm, news)):
            taken = set(pairs.values())
            pairs |= {new: old for old, new in zip(olds, news, strict=True) if new not in pairs and old not in taken}
        match(olds, news, lambda event: (event.onset, _pitches(event)))
        pairs |= _shifted(olds, news, pairs)
    match([event for events in before for event in events], [event for events in after for event in events], _whole)
    for olds, news in voices:
        match(olds, news, lambda event: (event.onset, event.grace == "after", bool(event.grace)))
    return pairs


def _shifted(olds: list[Event], news: list[Event], pairs: dict[Event, Event]) -> dict[Event, Event]:
    """Notes that come earlier or later because a value before them changed. A few alike may be chance."""
    taken = set(pairs.values())
    olds = [event for event in olds if event.notes and event not in taken]
    news = [event for event in news if event.notes and event not in pairs]
    matcher = SequenceMatcher(None, list(map(_pitches, olds)), list(map(_pitches, news)), autojunk=False)
    if not olds or matcher.ratio() <= 0.5:
        return {}
    return {news[j + n]: olds[i + n] for i, j, size in matcher.get_matching_blocks() for n in range(size)}


def _rhythm(event: Event) -> Hashable:
    return event.onset, event.length, event.grace


def _pitches(event: Event) -> Hashable:
    return bool(event.grace), tuple(sorted(note.name for note in event.notes))


def _whole(event: Event) -> Hashable:
    return _rhythm(event), _pitches(event)


def pair_notes(before: list[Note], after: list[Note]) -> dict[Note, Note]:
    """From the notes of a chord to those that it had: first the same ones, and then the nearest."""

    def distance(pair: tuple[Note, Note]) -> tuple[bool, bool, float, bool, int]:
        old, new = pair
        moved = abs(before.index(old) - after.index(new))
        return old.name != new.name, old.drum != new.drum, abs(old.midi - new.midi), old.marks != new.marks, moved

    pairs: dict[Note, Note] = {}
    for old, new in sorted(((old, new) for old in before for new in after), key=distance):
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs
