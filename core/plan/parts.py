"""From a plan's header to parts with their instruments, and the brackets between them."""

from dataclasses import replace
from itertools import groupby

from scorewright.core.errors import UsageError
from scorewright.core.findings import Finding
from scorewright.core.instruments.instrument import Drum, Instrument, Transposition
from scorewright.core.instruments.lookup import find_instrument
from scorewright.core.notation.marks import NOTEHEADS
from scorewright.core.notation.pitch import parse_pitch
from scorewright.core.notation.signs import Clef, parse_clef
from scorewright.core.plan.schema import PlanBar, PlanHeader, PlanPart
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.score.model import Group, Part

# Holds a part's place while its instrument is in error, so that its bars can still be checked.
_UNKNOWN = Instrument("unknown", "", 1)


def read_parts(header: PlanHeader, problems: list[Finding]) -> list[Part]:
    parts: list[Part] = []
    if not header.parts:
        problems.append(Finding('there are no parts; add them from the top down, as in "parts": [{"id": "piano"}]'))
    for entry in header.parts:
        if entry.id in PlanBar.model_fields or any(part.id == entry.id for part in parts):
            problems.append(Finding(f"the part id {entry.id!r} is taken; choose another"))
        instrument = _UNKNOWN
        clefs = (parse_clef("treble"),) * len(entry.clefs or [""])
        try:
            instrument = _instrument(entry)
            clefs = tuple(map(parse_clef, entry.clefs or instrument.clefs))
            if entry.transpose is None:
                instrument = replace(instrument, transposition=usual_transposition(instrument, clefs))
            if any(clef.sign == "TAB" for clef in clefs) and not instrument.strings:
                raise ValueError('a tablature needs its tuning, as in "strings": ["E2", "A2", "D3", "G3", "B3", "E4"]')
        except (UsageError, ValueError) as error:
            problems.append(Finding(f"part {entry.id}: {error}"))
        name = entry.name if entry.name is not None else instrument.name[:1].upper() + instrument.name[1:]
        first_staff = parts[-1].staves.stop if parts else 0
        looks = entry.small, entry.beaming == "manual", entry.pedal == "signs"
        parts.append(Part(entry.id, name, instrument, clefs, first_staff, entry.short_name, *looks))
    return parts


def usual_transposition(instrument: Instrument, clefs: tuple[Clef, ...]) -> Transposition:
    """Counts an octave in the clef or the transposition, not both: a tenor in a plain treble clef sounds lower."""
    usual, given, own = parse_clef(instrument.clefs[0]), clefs[0], instrument.transposition
    is_restated = given.octave * own.chromatic >= 12 or (usual.octave and not given.octave)
    octaves = usual.octave - given.octave if given.sign == usual.sign and is_restated else 0
    return Transposition(own.diatonic + 7 * octaves, own.chromatic + 12 * octaves)


def _instrument(entry: PlanPart) -> Instrument:
    name = entry.instrument or entry.name or entry.id.replace("_", " ")
    try:
        instrument = find_instrument(name)
    except UsageError as error:
        if not (entry.sound and entry.program):
            raise UsageError(f'{error}. Put it in "instrument", or give both "sound" and "program"') from None
        instrument = Instrument(name, entry.sound, entry.program)
    if entry.sound and entry.sound != instrument.sound:
        instrument = replace(instrument, sound=entry.sound, template="")
    if entry.program and entry.program != instrument.program:
        instrument = replace(instrument, program=entry.program, techniques=())
    if entry.musescore_id:
        instrument = replace(instrument, template=entry.musescore_id)
    if entry.transpose:
        steps, semitones = entry.transpose
        if abs(steps * 12 / 7 - semitones) > 2.5:
            raise ValueError(f"{steps} steps are not {semitones} semitones; a clarinet in Bb has [-1, -2]")
        instrument = replace(instrument, transposition=Transposition(steps, semitones))
    if entry.strings:
        for pitch in entry.strings:
            parse_pitch(pitch)
        instrument = replace(instrument, strings=tuple(entry.strings))
    if entry.kit:
        kit = tuple(_drum(place, sound, instrument) for place, sound in entry.kit.items())
        instrument = replace(instrument, kit=kit, range=None)
    return replace(instrument, lines=entry.lines) if entry.lines else instrument


def _drum(place: str, sound: int | str, instrument: Instrument) -> Drum:
    position, _, head = place.strip().partition(" ")
    step, _, octave = parse_pitch(position)
    if (head := head.strip() or "normal") not in NOTEHEADS:
        raise ValueError(f"the kit has the notehead {head!r}; {suggest(head, NOTEHEADS)}")
    known = (*instrument.kit, *find_instrument("drum set").kit)
    drum = next((drum for drum in known if sound == drum.key or str(sound).lower() == drum.name.lower()), None)
    if drum is None and isinstance(sound, str):
        try:
            drum = find_instrument(sound).kit[0]
        except (UsageError, IndexError):
            names = [drum.name.lower() for drum in known]
            raise ValueError(f"the kit has the drum {sound!r}; {suggest(sound, names)}") from None
    name, key = (drum.name, drum.key) if drum else (f"percussion {sound}", int(sound))
    return Drum(name, key, f"{step}{octave}", head.replace("-", " ") if head != "circle-x" else head)


def read_groups(header: PlanHeader, parts: list[Part], problems: list[Finding]) -> list[Group]:
    if header.groups is None:
        return default_groups(parts)
    ids = [part.id for part in parts]
    groups = []
    for group in header.groups:
        unknown = [name for name in group.parts if name not in ids]
        problems += [Finding(f"groups: there is no part {name!r}; {suggest(name, ids)}") for name in unknown]
        if not unknown:
            places = [ids.index(name) for name in group.parts]
            groups.append(Group(min(places), max(places), group.symbol, group.barlines))
    return groups


def default_groups(parts: list[Part]) -> list[Group]:
    def family(index: int) -> str:
        return parts[index].instrument.family if len(parts[index].clefs) == 1 else ""

    runs = [(name, list(run)) for name, run in groupby(range(len(parts)), family)]
    # Barlines stop between voices, to stay clear of the words.
    return [Group(run[0], run[-1], barlines=name != "voice") for name, run in runs if name and len(run) > 1]
