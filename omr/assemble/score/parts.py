"""Staves grouped into parts, each with its instrument."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.musicxml.reading.parts import part_id_for
from scorewright.core.plan.schema import PlanBar
from scorewright.core.score.model import Group, Part
from scorewright.omr.assemble.common.model import Row
from scorewright.omr.assemble.players.changes import mark_changes
from scorewright.omr.assemble.players.choosing import choose_instruments
from scorewright.omr.assemble.players.evidence import Player
from scorewright.omr.assemble.players.grouping import find_players
from scorewright.omr.assemble.score.kits import with_printed_kit
from scorewright.omr.assemble.score.tuning import mark_capo, tuned
from scorewright.omr.assemble.staves.staff_tracking import ScoreStaff

SMALL_STAFF = 0.88


def make_parts(staves: list[ScoreStaff], credits: Mapping[str, str]) -> list[Part]:
    players = find_players(staves)
    parts: list[Part] = []
    for player, chosen in zip(players, choose_instruments(players, credits), strict=True):
        first = player.rows[0]
        instrument = tuned(_fitted(chosen, player.rows), player.rows)
        mark_capo(player.rows)
        mark_changes(player, instrument)
        name, short_name = _names(player)
        part_id = part_id_for(name or instrument.name, {*PlanBar.model_fields, *(part.id for part in parts)})
        is_small = first.space < SMALL_STAFF
        parts.append(Part(part_id, name, instrument, player.clefs, first.staff, short_name, small=is_small))
    return parts


def _names(player: Player) -> tuple[str, str]:
    """Its printed name and short name. Several figures and no word are the metre of an incipit."""
    name = next((label for label in player.labels if not re.fullmatch(r"\d+( \d+)+", label)), "")
    later = (row.label for row in player.staves[0].rows[1:] if row.label)
    return name, next(later, "")


def _fitted(instrument: Instrument, rows: list[Row]) -> Instrument:
    """The instrument with the number of lines and the drums that its staff shows."""
    if not instrument.kit:
        return instrument if rows[0].is_tablature else replace(instrument, lines=rows[0].lines)
    return with_printed_kit(instrument, rows)


def make_groups(parts: list[Part], staves: list[ScoreStaff]) -> list[Group]:
    part_of = {staff: n for n, part in enumerate(parts) for staff in part.staves}
    fullest = max((row.system for staff in staves for row in staff.rows), key=lambda system: len(system.rows))
    groups = []
    for symbol, rows in fullest.groups:
        members = [number for number, _ in groupby(part_of[row.staff] for row in rows)]
        if len(members) > 1:
            groups.append(Group(members[0], members[-1], symbol, rows[0] in fullest.barred_to_next))
    return sorted(set(groups), key=lambda group: (group.first, -group.last, group.symbol))
