"""Which staves belong to one player."""

import re

from scorewright.core.instruments.matching import match_name
from scorewright.core.score.model import MAX_PART_STAVES
from scorewright.omr.assemble.common.model import Row
from scorewright.omr.assemble.players.evidence import Player
from scorewright.omr.assemble.players.singers import MAX_ODD_SHARE, is_closed_score
from scorewright.omr.assemble.rhythm.tablature import doubled_row
from scorewright.omr.assemble.staves.staff_tracking import ScoreStaff
from scorewright.omr.model.grouping import split_runs

# As MIDI pitches, C2 to G4.
PEDAL_RANGE = (36, 67)
_PEDAL = re.compile(r"p[eé]d(all?e?|ales|aal)?\.?", re.IGNORECASE)


def find_players(staves: list[ScoreStaff]) -> list[Player]:
    runs = split_runs(staves, lambda run, staff: len(run) < MAX_PART_STAVES and _share_a_player(run[-1], staff))
    players: list[Player] = []
    for player in (player for run in runs for player in _without_singers(run)):
        if players and _are_manuals_and_pedal(players[-1], player, is_last=player.staves[-1] is staves[-1]):
            players[-1] = Player([*players[-1].staves, *player.staves])
        else:
            players.append(player)
    return players


def is_for_pedals(player: Player) -> bool:
    """Whether a staff could be an organ's pedal line."""
    is_odd = player.share_outside(*PEDAL_RANGE) > 0 or player.share_thicker(1) > 4 * MAX_ODD_SHARE
    return str(player.clefs[0]) == "bass" and not (is_odd or player.has_lyrics or player.has_slashes)


def _share_a_player(upper: ScoreStaff, lower: ScoreStaff) -> bool:
    pairs = _rows_together(upper, lower)
    if pairs and lower.rows[0].is_tablature:
        return all(doubled_row(b) is a for a, b in pairs if b.chords)
    names = [staff.labels[0] for staff in (upper, lower) if staff.labels]
    if not any(b in a.system.braced_rows(a) for a, b in pairs):
        # One name between a treble and a bass staff stands for the brace.
        clefs = [str(staff.rows[0].opening_clef) for staff in (upper, lower)]
        has_one_name = len(names) == 2 and names[0] == names[1] and clefs == ["treble", "bass"]
        match = match_name(names[0]) if has_one_name else None
        return match is not None and all(entry.usual.family == "keyboard" for entry in match.entries)
    # A brace also joins the staves of two violins or four horns.
    return _share_beams(upper, lower) or all(map(_may_have_staves, names))


def _may_have_staves(name: str) -> bool:
    match = match_name(name)
    return match is None or any(len(entry.usual.clefs) > 1 for entry in match.entries)


def _rows_together(upper: ScoreStaff, lower: ScoreStaff) -> list[tuple[Row, Row]]:
    by_system = {row.system: row for row in lower.rows}
    return [(row, by_system[row.system]) for row in upper.rows if row.system in by_system]


def _share_beams(upper: ScoreStaff, lower: ScoreStaff) -> bool:
    pairs = _rows_together(upper, lower)
    return any(chord.row is b and any(each.row is a for each in chord.beam) for a, b in pairs for chord in b.chords)


def _without_singers(run: list[ScoreStaff]) -> list[Player]:
    """Take from an unnamed brace the staves that are sung: all of a hymn's, or the top one of a song's three."""
    whole, each = Player(run), [Player([staff]) for staff in run]
    if len(run) == 1 or whole.tablature or not whole.has_lyrics or any(map(match_name, whole.labels)):
        return [whole]
    if is_closed_score(each) and not any(map(_share_beams, run, run[1:])):
        return each
    if len(run) > 2 and each[0].has_lyrics and not _share_beams(run[0], run[1]):
        return [each[0], *_without_singers(run[1:])]
    return [whole]


def _are_manuals_and_pedal(manuals: Player, below: Player, is_last: bool) -> bool:
    """Whether a staff under a brace is its pedal line. Most engravers brace the manuals alone."""
    if len(manuals.clefs) != 2 or manuals.tablature or len(below.clefs) != 1:
        return False
    if below.labels and below.labels[0] not in manuals.labels:
        return bool(_PEDAL.fullmatch(below.labels[0]))
    named = [entry for label in manuals.labels if (match := match_name(label)) for entry in match.entries]
    if named:
        return any("organ" in entry.name for entry in named) and is_for_pedals(below)
    return is_last and is_for_pedals(below) and not any(each.has("chord") for each in (manuals, below))
