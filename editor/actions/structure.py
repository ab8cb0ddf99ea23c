"""The actions that reshape a score, in the wire's units: each calls `mscx.structure`, then reads its work back."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from scorewright.core.errors import ProgramError, UsageError
from scorewright.core.instruments.catalogue import all_instruments
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.notation.signs import Key, parse_clef, parse_key, parse_metre
from scorewright.core.rules.boundaries import opening_sign, sign_in_force
from scorewright.editor.actions import parameters as p
from scorewright.editor.actions.cursor import to_wire
from scorewright.editor.actions.workspace import Reply, Workspace
from scorewright.editor.mscx.elements.staves import staves_of
from scorewright.editor.mscx.elements.walk import Element, measures_of
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.reading.header import page_sizes
from scorewright.editor.mscx.reading.score import bar_count
from scorewright.editor.mscx.structure import bars, metre, mixer, page, parts, signs, transposing
from scorewright.editor.mscx.structure.remarks import Remark, StaffError

_PAGE_TOLERANCE_MM = 0.1


def _reshape(work: Workspace, edit: Callable[[ScoreFile], Sequence[Remark] | None]) -> Reply:
    """Run an edit of `mscx.structure`. What it says of a staff is given with the wire's number for that staff."""
    before = work.restructure(ScoreFile.contents)
    try:
        remarks = work.restructure(edit)
    except StaffError as error:
        raise UsageError(error.about.counted_from(0)) from None
    reply: Reply = {"changed": work.file.contents() != before}
    if remarks:
        reply["remarks"] = [remark if isinstance(remark, str) else remark.counted_from(0) for remark in remarks]
    return reply


def _read_back(what: str, found: object, meant: object) -> None:
    if found != meant:
        raise ProgramError(f"{what} read back as {found}, not {meant}; make this change in MuseScore")


def append_bars(work: Workspace, count: p.BarCount = 1) -> Reply:
    return _insert(work, bar_count(work.file) + 1, count)


def insert_bars(work: Workspace, count: p.BarCount = 1, measure: p.Count | None = None) -> Reply:
    return _insert(work, work.bar(measure).number, count)


def _insert(work: Workspace, before: int, count: int) -> Reply:
    total = bar_count(work.file) + count
    reply = _reshape(work, lambda file: bars.insert_bars(file, before, count))
    _read_back("the number of measures", len(work.score.bars), total)
    return reply | {"numMeasures": total}


def set_metre(
    work: Workspace,
    params: p.AtBar,
    numerator: Annotated[int, Field(ge=1, le=63)],
    denominator: Literal[1, 2, 4, 8, 16, 32, 64],
) -> Reply:
    wanted, bar = parse_metre(f"{numerator}/{denominator}"), work.bar(params.measure)
    if bar.metre == wanted:
        return {"changed": False}
    reply = _reshape(work, lambda file: metre.set_metre(file, wanted, bar.number))
    _read_back("the time signature", work.bar(bar.number).metre, wanted)
    return reply | {"numMeasures": len(work.score.bars)}


def set_key(work: Workspace, params: p.AtBar, fifths: p.Fifths, staff: p.Index | None = None) -> Reply:
    return _set_key(work, params, Key(fifths, ""), staff)


def add_key(work: Workspace, params: p.AddKey) -> Reply:
    return _set_key(work, params, Key(params.fifths, params.mode), params.staff)


def _set_key(work: Workspace, params: p.AtBar, key: Key, only: int | None) -> Reply:
    """The written key of one staff, or the concert key of all."""
    number = work.bar(params.measure).number
    staves = None if only is None else [work.staff(only) + 1]
    reply = _reshape(work, lambda file: signs.set_key(file, key, number, staves, written=staves is not None))
    for part in work.score.parts:
        shift = 0 if staves else part.instrument.transposition.fifths
        for staff in (staff for staff in part.staves if only in (None, staff)):
            if part.clef_of(staff).is_pitched:
                found = parse_key(opening_sign(work.score, staff, "key", number))
                _read_back("the key", (found.fifths + shift) % 12, key.fifths % 12)
    return reply


def add_clef(work: Workspace, params: p.Position, type: p.ClefName) -> Reply:
    def clef_there() -> str:
        return str(parse_clef(sign_in_force(work.score, spot.staff, "clef", spot.bar.number, spot.onset)))

    spot = work.spot(params)
    if spot.onset:
        work.event(spot, or_rest=True)
    if clef_there() == type:
        return {"changed": False}
    clef = parse_clef(type)
    reply = _reshape(work, lambda file: signs.set_clef(file, clef, spot.staff + 1, spot.bar.number, spot.onset))
    _read_back("the clef", clef_there(), type)
    return reply


def _instrument(name: str) -> Instrument:
    """The instrument with this id in MuseScore, or with any name that we know."""
    return next((known for known in all_instruments() if known.template == name), None) or find_instrument(name)


def _part_of(work: Workspace, staff: int) -> Element:
    return staves_of(work.file)[work.staff(staff)].part


def _sound_of(part: Element) -> str | None:
    return part.findtext("Instrument/instrumentId")


def add_instrument(work: Workspace, instrument_id: p.Words) -> Reply:
    instrument, count = _instrument(instrument_id), len(work.score.parts)
    _reshape(work, lambda file: parts.add_part(file, instrument))
    _read_back("the instrument", (len(work.score.parts), _sound_of(work.file.parts[-1])), (count + 1, instrument.sound))
    return {"part": count, "name": work.score.parts[-1].name, "staves": list(work.score.parts[-1].staves)}


def set_instrument(work: Workspace, instrument_id: p.Words, part: p.Index) -> Reply:
    instrument, count = _instrument(instrument_id), len(work.score.parts)
    if part >= count:
        raise UsageError(f"there is no part {part}; parts count from 0, and the last is {count - 1}")
    element, old = work.file.parts[part], work.score.parts[part].instrument
    if (_sound_of(element), old.transposition) == (instrument.sound, instrument.transposition):
        return {"changed": False}
    reply = _reshape(work, lambda file: parts.replace_instrument(file, element, instrument))
    _read_back("the instrument", _sound_of(element), instrument.sound)
    return reply


def set_sound(work: Workspace, instrument_id: p.Words, staff: p.Index) -> Reply:
    part, instrument = _part_of(work, staff), _instrument(instrument_id)
    if instrument.kit or work.score.part_of(staff).instrument.kit:
        raise UsageError("a drum's sound goes with its notation; use setPartInstrument")
    reply = _reshape(work, lambda file: parts.set_sound(file, part, instrument))
    _read_back("the sound", _sound_of(part), instrument.sound)
    return reply


def set_visible(work: Workspace, staff: p.Index, visible: bool) -> Reply:
    staff = work.staff(staff)
    reply = _reshape(work, lambda file: parts.set_staff_visible(file, staff + 1, visible))
    _read_back("the staff's visibility", staves_of(work.file)[staff].is_visible, visible)
    return reply


def set_mute(work: Workspace, staff: p.Index, mute: bool) -> Reply:
    part = _part_of(work, staff)
    return _reshape(work, lambda file: mixer.set_mix(file, part, mute=mute))


def get_page(work: Workspace) -> Reply:
    return {f"{name}Mm": size for name, size in page_sizes(work.file).items()}


def set_page(work: Workspace, params: p.SetPage) -> Reply:
    sizes: dict[str, Any] = {name.removesuffix("_mm"): size for name, size in params}
    reply = _reshape(work, lambda file: page.set_page(file, **sizes))
    found = page_sizes(work.file)
    wrong = {name: found[name] for name, size in sizes.items() if abs(found[name] - size) > _PAGE_TOLERANCE_MM}
    _read_back("the page", sizes | wrong, sizes)
    return reply


def set_break(work: Workspace, measure: p.Count, type: Literal["line", "page", "none"]) -> Reply:
    def kinds() -> list[str | None]:
        after = measures_of(work.file.root.findall("Score/Staff")[0])[measure - 1 : measure]
        return [found.findtext("subtype") for bar in after for found in bar.iterfind("LayoutBreak")]

    if "section" in kinds():
        return {"changed": False, "remarks": ["a section ends there, and its break stays"]}
    reply = _reshape(work, lambda file: page.set_breaks(file, [measure], type))
    _read_back("the break", kinds() or ["none"], [type])
    return reply


def transpose_chromatic(
    work: Workspace, params: p.Transposed, semitones: Annotated[int, Field(ge=-48, le=48)]
) -> Reply:
    return _transpose(work, params, semitones=semitones)


def transpose_diatonic(work: Workspace, params: p.Transposed, steps: Annotated[int, Field(ge=-28, le=28)]) -> Reply:
    return _transpose(work, params, steps=steps)


def transpose_to_key(work: Workspace, params: p.TransposeToKey) -> Reply:
    direction = "nearest" if params.direction == "closest" else params.direction
    return _transpose(work, params, to_key=Key(params.fifths, params.mode), direction=direction)


def _transpose(work: Workspace, params: p.Transposed, **how_far: Any) -> Reply:
    """What the parameters name; with none, the selection; with no selection either, the whole score."""
    if params.model_dump(include=set(p.Transposed.model_fields), exclude_none=True) or not work.cursor.ticks:
        first, last = work.bar(params.start_measure or 1), work.bar(params.end_measure or len(work.score.bars))
        staves = range(work.score.staff_count) if params.staff is None else [work.staff(params.staff)]
    else:
        staves, _, start, end = work.region(p.Position())
        first, last = (work.timeline.bars(start, end)[index] for index in (0, -1))
        whole = work.timeline.time_of(first), work.timeline.time_of(last, last.length)
        if (start, end) != whole:
            raise UsageError(
                f"only whole measures are transposed; select ticks {' to '.join(str(to_wire(t)) for t in whole)}"
            )
    count, span, numbers = work.score.note_count, (first.number, last.number), [staff + 1 for staff in staves]
    reply = _reshape(work, lambda file: transposing.transpose(file, bars=span, staves=numbers, **how_far))
    _read_back("the number of notes", work.score.note_count, count)
    return reply | {"startMeasure": span[0], "endMeasure": span[1], "staves": list(staves)}
