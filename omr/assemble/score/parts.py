"""Staves grouped into parts, each with its instrument."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from scorewright.core.instruments.index import entry_of
from scorewright.core.instruments.instrument import Drum, Instrument, Transposition
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.instruments.matching import match_name
from scorewright.core.musicxml.reading.parts import part_id_for
from scorewright.core.notation.pitch import moved
from scorewright.core.notation.signs import Clef
from scorewright.core.plan.parts import usual_transposition
from scorewright.core.plan.schema import PlanBar
from scorewright.core.score.model import MAX_PART_STAVES, Group, Part
from scorewright.omr.assemble.common.model import Head, Row
from scorewright.omr.assemble.rhythm.tablature import doubled_row
from scorewright.omr.assemble.score.tuning import tuned
from scorewright.omr.assemble.staves.staff_tracking import ScoreStaff
from scorewright.omr.model.grouping import split_runs

SMALL_STAFF = 0.88
_SNARE = 38


def make_parts(staves: list[ScoreStaff]) -> list[Part]:
    runs = split_runs(staves, lambda run, staff: len(run) < MAX_PART_STAVES and _share_a_player(run[-1], staff))
    parts: list[Part] = []
    for run, string in zip(runs, _unnamed_strings(runs), strict=True):
        first = run[0].rows[0]
        labels = [label for staff in run for label in staff.labels]
        clefs = tuple(staff.rows[0].opening_clef for staff in run)
        instrument = _instrument(run, labels, clefs, parts, string)
        instrument = replace(instrument, transposition=usual_transposition(instrument, clefs))
        instrument = tuned(instrument, [row for staff in run for row in staff.rows])
        name = labels[0] if labels else ""
        short_name = next((row.label for row in run[0].rows[1:] if row.label), "")
        part_id = part_id_for(name or instrument.name, {*PlanBar.model_fields, *(part.id for part in parts)})
        parts.append(Part(part_id, name, instrument, clefs, first.staff, short_name, small=first.space < SMALL_STAFF))
    _fit_transpositions(parts, staves)
    return parts


def _unnamed_strings(runs: list[list[ScoreStaff]]) -> list[str]:
    """For each part, the string instrument that its clef and its place in the usual order suggest, or ""."""
    clefs = [str(run[0].rows[0].opening_clef) if len(run) == 1 else "" for run in runs]
    names = ["viola" if clef == "alto" else "" for clef in clefs]
    for n in range(2, len(runs) - 1):
        if clefs[n - 2 : n + 2] == ["treble", "treble", "alto", "bass"]:
            names[n - 2 : n + 2] = "violin", "violin", "viola", "cello"
            names[n + 2 : n + 3] = ["double bass" if clef == "bass" else "" for clef in clefs[n + 2 : n + 3]]
    return names


def _share_a_player(upper: ScoreStaff, lower: ScoreStaff) -> bool:
    pairs = [(a, b) for a in upper.rows for b in lower.rows if a.system is b.system]
    if pairs and lower.rows[0].is_tablature:
        return all(doubled_row(b) is a for a, b in pairs if b.chords)
    if not any(b in a.system.braced_rows(a) for a, b in pairs):
        return False
    if any(chord.row is b and any(each.row is a for each in chord.beam) for a, b in pairs for chord in b.chords):
        return True
    # A brace also joins the staves of two violins or four horns.
    named = [match for staff in (upper, lower) for label in staff.labels[:1] if (match := match_name(label))]
    return all(any(len(entry.usual.clefs) > 1 for entry in match.entries) for match in named)


def _instrument(
    run: list[ScoreStaff], labels: list[str], clefs: tuple[Clef, ...], earlier: list[Part], string: str
) -> Instrument:
    rows = [row for staff in run for row in staff.rows]
    is_sung = any(row.has_lyrics for row in rows)
    is_drum = clefs[0].sign == "percussion"
    tablature = next((row for row in rows if row.is_tablature), None)
    for label in labels:
        if match := match_name(label):
            choices = [*match.instruments, *(entry.usual for entry in match.entries)]
            fitting = [each for each in choices if bool(each.kit) == is_drum and (not tablature or each.strings)]
            if fitting:
                family = "voice" if is_sung else earlier[-1].instrument.family if earlier else ""
                if label.lower().rstrip(".") in ("bass", "basso", "bassi", "basses") and family == "strings":
                    return find_instrument("double bass")
                best = max(fitting, key=lambda each: is_sung and each.family == "voice")
                return _fitted(best, rows)
    if is_drum:
        name = "drum set" if rows[0].lines > 1 else "snare drum"
    elif tablature:
        name = "guitar" if tablature.lines > 5 else "bass guitar"
    else:
        name = "voice" if is_sung and len(run) == 1 else string or "piano"
    return _fitted(find_instrument(name), rows)


def _fitted(instrument: Instrument, rows: list[Row]) -> Instrument:
    """The instrument with the number of lines and the drums that its staff shows."""
    if not instrument.kit:
        return instrument if rows[0].is_tablature else replace(instrument, lines=rows[0].lines)
    kit = list(instrument.kit)
    for head in (head for row in rows for chord in row.chords for head in chord.heads):
        position, shape = drum_place(head)
        if len(instrument.kit) > 1 and not any(drum.position == position for drum in kit):
            kit.append(Drum(f"percussion {_SNARE}", _SNARE, position, shape))
            message = f"no usual drum is written where a treble staff has {position}, so those notes play the snare"
            head.row.system.page.remark(head.box, message, head.row, kind="drums", severity="note")
    return replace(instrument, kit=tuple(kit), lines=rows[0].lines)


def drum_place(head: Head) -> tuple[str, str]:
    return "{}{}".format(*moved("B", 4, head.step)), next((m.value for m in head.marks if m.name == "head"), "normal")


def _fit_transpositions(parts: list[Part], staves: list[ScoreStaff]) -> None:
    """Use key signatures to tell which clarinet or horn is meant, or that the score is at concert pitch."""
    keys = {part.id: next((key for _, key in staves[part.first_staff].rows[0].keys[:1]), 0) for part in parts}
    plain = Counter(keys[p.id] for p in parts if not p.instrument.transposition.chromatic % 12 and not p.instrument.kit)
    if not plain:
        return
    concert = plain.most_common(1)[0][0]

    def fits(instrument: Instrument, key: int) -> bool:
        return (concert - 7 * instrument.transposition.chromatic - key) % 12 == 0

    for part in parts:
        key, match = keys[part.id], match_name(part.name)
        if not part.instrument.transposition.chromatic % 12 or not key or fits(part.instrument, key):
            continue
        others = [each for each in entry_of(part.instrument).keys.values() if fits(each, key)]
        if key == concert:
            part.instrument = replace(part.instrument, transposition=Transposition())
        elif others and match and not match.keyed:
            part.instrument = others[0]


def make_groups(parts: list[Part], staves: list[ScoreStaff]) -> list[Group]:
    part_of = {staff: n for n, part in enumerate(parts) for staff in part.staves}
    fullest = max((row.system for staff in staves for row in staff.rows), key=lambda system: len(system.rows))
    groups = []
    for symbol, rows in fullest.groups:
        members = [number for number, _ in groupby(part_of[row.staff] for row in rows)]
        if len(members) > 1:
            groups.append(Group(members[0], members[-1], symbol, rows[0] in fullest.barred_to_next))
    return sorted(set(groups), key=lambda group: (group.first, -group.last, group.symbol))
