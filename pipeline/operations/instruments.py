"""Looking instruments up."""

from dataclasses import dataclass

from scorewright.core.instruments.catalogue import FAMILIES, Entry, entries, pitch_name
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.lookup import find_instrument
from scorewright.pipeline.results import Result


@dataclass(kw_only=True)
class FoundInstrument(Result):
    name: str
    family: str
    clefs: list[str]
    # From written to sounding pitch.
    semitones: int
    # Sounding.
    range: str | None
    sound: str
    program: int
    strings: list[str]
    # Drum -> where it is written, and its notehead unless that is the normal one.
    kit: dict[str, str]
    techniques: list[str]

    def text(self) -> str:
        facts = {
            "clefs": " ".join(self.clefs),
            "sounds": f"{self.semitones:+} semitones from written" if self.semitones else "as written",
            "range": self.range and f"{self.range}, sounding",
            "sound": f"{self.sound}, program {self.program}",
            "strings": " ".join(self.strings),
            "kit": ", ".join(f"{name} {written}" for name, written in self.kit.items()),
            "techniques": ", ".join(self.techniques),
        }
        return "\n".join([f"{self.name} ({self.family})", *(f"  {k}: {v}" for k, v in facts.items() if v)])


@dataclass(kw_only=True)
class InstrumentList(Result):
    families: dict[str, list[str]]

    def text(self) -> str:
        return "\n\n".join(f"{family}: {', '.join(names)}" for family, names in self.families.items())


def instruments(name: str | None = None) -> Result:
    """Look up an instrument's clef, transposition, range, sound and kit, or list them all.

    Args:
        name: As printed, in English, Italian, German or French: "Cor. in E".
    """
    if name and name.strip():
        return _found(find_instrument(name))
    return InstrumentList(
        families={family: [_listed(each) for each in entries() if each.usual.family == family] for family in FAMILIES}
    )


def _found(instrument: Instrument) -> FoundInstrument:
    return FoundInstrument(
        name=instrument.name,
        family=instrument.family,
        clefs=list(instrument.clefs),
        semitones=instrument.transposition.chromatic,
        range=instrument.range and "-".join(map(pitch_name, instrument.range)),
        sound=instrument.sound,
        program=instrument.program,
        strings=list(instrument.strings),
        kit={drum.name: f"{drum.position} {drum.head}".removesuffix(" normal") for drum in instrument.kit},
        techniques=[technique for technique, _ in instrument.techniques],
    )


def _listed(entry: Entry) -> str:
    return entry.name if len(entry.keys) == 1 else f"{entry.name} (in {' / '.join(entry.keys)})"
