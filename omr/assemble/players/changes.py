"""Changes of instrument: another name in the margin, or words such as "To Picc."."""

import re
from collections.abc import Iterator

from scorewright.core.instruments.index import entry_of
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.matching import match_name
from scorewright.core.notation.marks import Mark
from scorewright.core.score.model import Direction
from scorewright.omr.assemble.common.model import PrintedBar, Row
from scorewright.omr.assemble.players.evidence import Player
from scorewright.omr.assemble.staves.doublings import may_double

_CHANGE_TO = re.compile(r"\(?(?:(?:change|switch) to|to|take|muta in|prendre|nimmt) (?:the |la |le )?(.+?)\)?", re.I)


def mark_changes(player: Player, first: Instrument) -> None:
    """Change the instrument in the first bar that the player plays after each such name."""
    held = wanted = first
    for bar, row, names in _names_by_bar(player):
        notes = [chord.x for chord in bar.chords if chord.row is row and chord.heads and not chord.is_small]
        start = min(notes, default=bar.right)
        for name in (name for x, name in names if x <= start):
            wanted = _other_instrument(name, wanted, first) or wanted
        if notes and wanted != held:
            bar.timed.append((row, Direction(0, Mark("instrument", wanted.name))))
            held = wanted
        for name in (name for x, name in names if x > start):
            wanted = _other_instrument(name, wanted, first) or wanted


def _names_by_bar(player: Player) -> Iterator[tuple[PrintedBar, Row, list[tuple[float, str]]]]:
    """Each bar of the player's top staff, with the names that it prints and the x of each."""
    label = player.rows[0].label
    for row in player.staves[0].rows:
        for bar in row.system.bars:
            words = (each for each in bar.placed if each.row is row and each.mark.name in ("text", "tech"))
            names = [(each.x, found[1]) for each in words if (found := _CHANGE_TO.fullmatch(each.mark.value))]
            if bar is row.system.bars[0] and row.label not in ("", label):
                names.append((bar.left - 1, label := row.label))
            yield bar, row, sorted(names)


def _other_instrument(name: str, held: Instrument, first: Instrument) -> Instrument | None:
    match = match_name(name)
    if match is None or not may_double(name, first.name) or (entry_of(held) in match.entries and not match.keyed):
        return None
    if entry_of(first) in match.entries and (not match.keyed or any(e.name == first.name for e in match.instruments)):
        return first
    return match.instruments[0] if len(match.instruments) == 1 else None
