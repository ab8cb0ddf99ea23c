"""The plan that compiles to a given score."""

from dataclasses import asdict
from typing import Any

from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.language.marks import format_mark
from scorewright.core.language.printer import format_staff_bar
from scorewright.core.notation.time import format_beat, format_wholes
from scorewright.core.plan.parts import default_groups, usual_transposition
from scorewright.core.plan.schema import FORMAT, VERSION
from scorewright.core.plan.staff_texts import BAR_REPEAT
from scorewright.core.rules.chord_naming import print_chord_names
from scorewright.core.rules.defaults import drop_defaults
from scorewright.core.rules.spans import unlabel_slurs
from scorewright.core.score.model import Bar, Part, Score, StaffBar


def plan_of(score: Score) -> dict[str, Any]:
    """The plan as a JSON document. This changes `score`, which is of no use afterwards."""
    for part in score.parts:
        drop_defaults(score, part)
        unlabel_slurs(score, part)
    document: dict[str, Any] = {"format": FORMAT, "version": VERSION, **score.credits}
    document["parts"] = [_part(part) for part in score.parts]
    if score.groups != default_groups(score.parts):
        document["groups"] = [
            {
                "parts": list(dict.fromkeys((score.parts[g.first].id, score.parts[g.last].id))),
                "symbol": g.symbol,
                "barlines": g.barlines,
            }
            for g in score.groups
        ]
    if score.page:
        document["page"] = asdict(score.page)
    if score.hide_empty_staves:
        document["hide_empty_staves"] = True
    if score.chord_names != "english":
        document["chord_names"] = score.chord_names
        print_chord_names(score)
    staff_ids = score.staff_ids
    document["bars"] = [
        frame_fields(score, bar) | _signs(bar, staff_ids) | _staves(score, bar, staff_ids) for bar in score.bars
    ]
    return document


def _part(part: Part) -> dict[str, Any]:
    instrument = part.instrument
    usual = find_instrument(instrument.name)
    clefs = [str(clef) for clef in part.clefs]
    kit = {
        f"{drum.position} {drum.head.replace(' ', '-')}".removesuffix(" normal"): drum.key for drum in instrument.kit
    }
    transposition = [instrument.transposition.diatonic, instrument.transposition.chromatic]
    optional = {
        "short_name": part.short_name,
        "instrument": instrument.name,
        "clefs": tuple(clefs) != usual.clefs and clefs,
        "transpose": instrument.transposition != usual_transposition(usual, part.clefs) and transposition,
        "program": instrument.program != usual.program and instrument.program,
        "lines": instrument.lines != usual.lines and instrument.lines,
        "strings": instrument.strings != usual.strings and list(instrument.strings),
        "kit": instrument.kit != usual.kit and kit,
        "small": part.small,
        "beaming": part.manual_beams and "manual",
        "pedal": part.pedal_signs and "signs",
    }
    return {"id": part.id, "name": part.name} | {key: value for key, value in optional.items() if value}


def frame_fields(score: Score, bar: Bar) -> dict[str, Any]:
    """The plan's fields for the bar as a whole: its metre, length, repeats, jumps and breaks."""
    is_last = bar.number == len(score.bars) or score.bars[bar.number].movement is not None
    barline = bar.barline or ("single" if is_last and not bar.repeat_times else "")
    covered = score.bars[bar.number - 1 : bar.number - 1 + max(bar.multirest, 0)]
    has_notes = any(staff_bar.has_notes for other in covered for staff_bar in other.staves)
    optional = {
        "time": (bar.shows_metre or bar.number == 1) and str(bar.metre),
        "length": _length(bar),
        "repeat": bar.repeat,
        "times": bar.repeat_times > 2 and bar.repeat_times,
        "volta": bar.volta,
        "barline": barline != ("final" if is_last else "single") and barline,
        "sign": list(bar.signs),
        "jump": list(bar.jumps),
        "starts": bar.starts,
        "text_below": list(bar.text_below),
        "multirest": len(covered) > 1 and not has_notes and len(covered),
    }
    movement = {} if bar.movement is None else {"movement": bar.movement}
    return {"bar": bar.number} | {key: value for key, value in optional.items() if value} | movement


def _length(bar: Bar) -> str:
    if bar.length == bar.metre.length and not bar.pickup:
        return ""
    ends = [events[-1].end for staff_bar in bar.staves for events in staff_bar.voices if events and events[-1].value]
    if max(ends, default=0) == bar.length:
        return "pickup" if bar.pickup else "free" if bar.metre.terms else ""
    return f"pickup {format_wholes(bar.length)}" if bar.pickup else format_wholes(bar.length)


def _signs(bar: Bar, staff_ids: list[str]) -> dict[str, Any]:
    """Moves keys, and the top staff's tempo and rehearsal mark, from the start of the staves to the bar's fields."""
    fields: dict[str, Any] = {}
    keys = {
        staff_id: key
        for staff_id, staff_bar in zip(staff_ids, bar.staves, strict=True)
        if (key := _take(staff_bar, "key"))
    }
    values = {staff_id: int(key) if key.lstrip("-").isdecimal() else key for staff_id, key in keys.items()}
    if keys:
        fields["key"] = values[staff_ids[0]] if len(keys) == len(staff_ids) and len(set(keys.values())) == 1 else values
    return fields | {name: value for name in ("tempo", "rehearsal") if (value := _take(bar.staves[0], name))}


def _take(staff_bar: StaffBar, name: str) -> str:
    for direction in staff_bar.directions:
        if not direction.onset and direction.mark.name == name:
            staff_bar.directions.remove(direction)
            return direction.mark.value
    return ""


def _staves(score: Score, bar: Bar, staff_ids: list[str]) -> dict[str, str | list[str]]:
    texts = {
        staff_id: _copy(score, bar, staff) or staff_text(score, bar, staff) for staff, staff_id in enumerate(staff_ids)
    }
    return {staff_id: text for staff_id, text in texts.items() if text != "R"} or {staff_ids[0]: "R"}


def staff_text(score: Score, bar: Bar, staff: int) -> str | list[str]:
    staff_bar = bar.staves[staff]
    if staff_bar.repeats_bar and _can_repeat(score, bar, staff):
        return _with_directions(BAR_REPEAT, staff_bar, bar)
    voices = format_staff_bar(staff_bar, bar)
    return voices if len(voices) > 1 else voices[0]


def _copy(score: Score, bar: Bar, staff: int) -> str | list[str]:
    """The text for a bar under a sign that repeats several, unless the source has its notes too. Else empty."""
    staff_bar = bar.staves[staff]
    source = bar.number - staff_bar.repeats_bars
    has_own_notes = staff_bar.has_notes and not staff_bar.repeats_bar
    if not 0 < source < bar.number or score.bars[source - 1].length != bar.length or has_own_notes:
        return ""
    return _with_directions(f"={source} notes", staff_bar, bar)


def _with_directions(reference: str, staff_bar: StaffBar, bar: Bar) -> str | list[str]:
    marks = " ".join(f"@{format_beat(onset, bar.metre.beat)} {format_mark(m)}" for onset, m in staff_bar.directions)
    return [reference, marks] if marks else reference


def _can_repeat(score: Score, bar: Bar, staff: int) -> bool:
    """A file may leave a repeated bar empty or fill in its notes; any others are kept as notes."""
    if bar.number == 1 or (before := score.bars[bar.number - 2]).length != bar.length:
        return False
    own, earlier = (format_staff_bar(StaffBar(other.staves[staff].voices), other) for other in (bar, before))
    return own == earlier or not bar.staves[staff].has_notes
