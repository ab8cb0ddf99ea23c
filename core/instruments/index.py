"""The catalogue by printed name, by MusicXML sound id and by General MIDI program."""

from collections import defaultdict
from functools import cache

from scorewright.core.instruments.catalogue import Entry, all_instruments, entries
from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.names import words_of


def instrument_of_sound(sound: str) -> Instrument | None:
    """The instrument of a MusicXML sound id, or of its nearest relative: "keyboard.piano.grand" is a piano."""
    levels = sound.strip().split(".")
    while len(levels) > 1:
        if found := _by_sound().get(".".join(levels)):
            return found
        levels.pop()
    return None


@cache
def printed_names() -> list[tuple[Entry, str, str]]:
    """Each printed name in plain lower-case words, after its instrument and its language."""
    return [
        (entry, language, " ".join(words_of(name)))
        for entry in entries()
        for language, names in (("en", (entry.name,)), *entry.printed.items())
        for name in names
    ]


@cache
def by_name() -> dict[str, dict[Entry, set[str]]]:
    """Each printed name, its words run together -> its instruments -> the languages that call them so."""
    index: dict[str, dict[Entry, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry, language, name in printed_names():
        index[name.replace(" ", "")][entry].add(language)
    return dict(index)


# Sound ids that no instrument of ours has, or that several share and the first is not the usual one.
_SOUNDS = {
    "wind.reed.clarinet": "clarinet",
    "wind.reed.saxophone": "alto saxophone",
    "wind.reed.oboe.bass": "heckelphone",
    "brass.trumpet": "trumpet",
    "brass.natural-horn": "horn",
    "brass.vienna-horn": "horn",
    "brass.sackbutt": "sackbut",
    "drum.group": "percussion",
    "drum.tom-tom": "tom-toms",
    "drum.tenor-drum": "tenor drum",
    "metal.cymbal": "cymbals",
    "metal.cymbal.suspended": "suspended cymbal",
    "metal.gong": "tam-tam",
    "keyboard.fortepiano": "piano",
    "keyboard.organ.reed": "harmonium",
    "pluck.guitar": "guitar",
    "pluck.guitar.steel-string": "acoustic guitar",
    "pluck.bass": "bass guitar",
    "strings.fiddle": "violin",
    "strings.viola-damore": "viola d'amore",
    "synth.pad": "synthesizer",
    "synth.tone": "synthesizer",
    "voice.aa": "voice",
    "voice.oo": "voice",
    "voice.synth": "voice",
}
# General MIDI programs that several instruments share, or none of ours has.
_PROGRAMS = {
    **dict.fromkeys((2, 3, 4), "piano"),
    **dict.fromkeys((27, 29, 30, 31), "electric guitar"),
    **dict.fromkeys((35, 37, 38), "bass guitar"),
    **dict.fromkeys((53, 54, 55), "voice"),
    **{6: "electric piano", 18: "Hammond organ", 19: "Hammond organ", 50: "strings", 59: "tuba", 60: "trumpet"},
    **{22: "accordion", 65: "soprano saxophone", 70: "English horn"},
}


@cache
def _by_sound() -> dict[str, Instrument]:
    named = {entry.name: entry.usual for entry in entries()}
    index = {instrument.sound: instrument for instrument in reversed(all_instruments())}
    # An instrument's usual key outranks another's rare one: "flute.alto" is the alto flute, not the flute in G.
    index |= {entry.usual.sound: entry.usual for entry in reversed(entries())}
    return index | {sound: named[name] for sound, name in _SOUNDS.items()}


@cache
def sound_groups() -> set[str]:
    return {sound.partition(".")[0] for sound in _by_sound()}


@cache
def by_program() -> dict[int, Instrument]:
    named = {entry.name: entry.usual for entry in entries()}
    pitched = [entry.usual for entry in reversed(entries()) if not entry.usual.unpitched]
    index = {instrument.program: instrument for instrument in pitched if instrument.program != 1}
    return index | {program: named[name] for program, name in _PROGRAMS.items()}


def entry_of(instrument: Instrument) -> Entry:
    return _by_instrument_name()[instrument.name.removesuffix(" tablature")]


@cache
def _by_instrument_name() -> dict[str, Entry]:
    return {instrument.name: entry for entry in reversed(entries()) for instrument in entry.keys.values()}


# The instruments that ensembles call by a voice's name alone, the commonest first.
_IN_REGISTER = {
    "soprano": ("soprano saxophone", "soprano recorder", "soprano cornet", "treble viol"),
    "alto": ("viola", "alto saxophone", "alto recorder"),
    "tenor": ("tenor saxophone", "tenor recorder", "tenor viol"),
    "baritone": ("baritone saxophone", "baritone horn", "baritone horn treble clef"),
    "bass": (
        *("double bass", "bass guitar", "acoustic bass", "fretless bass"),
        *("tuba", "bass recorder", "cello", "viola da gamba", "continuo"),
    ),
}


def in_register(voice: Entry) -> list[Entry]:
    """The instruments that a voice's name may stand for: a band's "Tenor" is a saxophone."""
    return [_by_table_name()[name] for name in _IN_REGISTER.get(voice.name, ())]


def other_clefs(entry: Entry) -> list[Entry]:
    """The instrument as it is written in another clef, where that changes its transposition."""
    names = (f"{entry.name} {clef} clef" for clef in ("treble", "bass"))
    return [_by_table_name()[name] for name in names if name in _by_table_name()]


@cache
def _by_table_name() -> dict[str, Entry]:
    return {entry.name: entry for entry in entries()}
