"""Which staves are sung. A hymn prints its words once, for all of its voices."""

from scorewright.omr.assemble.players.evidence import Player

# As MIDI pitches, C2 to C6.
CHOIR_RANGE = (36, 84)
# The share of notes or moments that may be misread, or be a last chord's extra note.
MAX_ODD_SHARE = 0.05
# How much of its rhythm a staff must share with the syllables. A bracket is evidence of its own.
MIN_SHARED_RHYTHM, MIN_SHARED_RHYTHM_IN_BRACKET = 0.75, 0.5
# Two braced staves with fewer notes to a syllable are a keyboard's tune and bass.
MIN_PARTS_UNDER_BRACE = 2.5


def find_singers(players: list[Player]) -> set[Player]:
    """The players that have lyrics, and those that sing the lyrics of another staff."""
    single = [player for player in players if player.pitched_staves == 1]
    leaders = [player for player in single if player.has_lyrics]
    singers = set(leaders)
    for player in single:
        if player in singers or player.tablature or player.has("figures") or not _is_singable(player):
            continue
        above = [each for each in leaders if players.index(each) < players.index(player)]
        mates = [each for each in leaders if _share_a_group(player, each)]
        is_among_singers = 0 < len(above) < len(leaders)
        least = MIN_SHARED_RHYTHM_IN_BRACKET if mates or is_among_singers else MIN_SHARED_RHYTHM
        # Outside the singers' bracket, a staff that doubles them is an instrument's.
        is_outside = not mates and any(_share_a_group(a, b) for a in leaders for b in single if a is not b)
        if not is_outside and any(_shared_rhythm(player, leader) >= least for leader in leaders):
            singers.add(player)
    return singers


def is_closed_score(staves: list[Player]) -> bool:
    """Whether braced staves are a choir's, as in old hymn books, and not a keyboard's with the words of its tune."""
    leaders = [staff for staff in staves if staff.has_lyrics]
    if not leaders or not all(map(_is_singable, staves)):
        return False
    if len(leaders) == len(staves):
        return True
    leader = max(leaders, key=lambda staff: len(staff.syllables))
    notes = sum(staff.moments[moment] for staff in staves for moment in leader.syllables)
    are_together = all(_shared_rhythm(staff, leader) >= MIN_SHARED_RHYTHM for staff in staves if not staff.has_lyrics)
    return are_together and notes >= MIN_PARTS_UNDER_BRACE * len(leader.syllables)


def _is_singable(player: Player) -> bool:
    is_odd = max(player.share_outside(*CHOIR_RANGE), player.share_thicker(2)) > MAX_ODD_SHARE
    return not (is_odd or player.has_slashes or player.has("ped"))


def _share_a_group(one: Player, other: Player) -> bool:
    rows = set(other.rows)
    groups = (group for row in one.rows for _, group in row.system.groups if row in group)
    return any(not rows.isdisjoint(group) for group in groups)


def _shared_rhythm(player: Player, leader: Player) -> float:
    """How well the player's notes pair off with the leader's syllables, from 0 to 1, in the bars that have both."""
    bars = {bar for bar, _ in player.moments} & {bar for bar, _ in leader.syllables}
    own = {moment for moment in player.moments if moment[0] in bars}
    syllables = {moment for moment in leader.syllables if moment[0] in bars}
    return 2 * len(own & syllables) / max(len(own) + len(syllables), 1)
