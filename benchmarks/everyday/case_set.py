"""Which engraver prints which piece, and the command that writes them as cases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from random import Random

from benchmarks.engravers.case import ENGRAVERS, Engraver, case_name, write_case
from benchmarks.engravers.job import GarbledError, Look
from benchmarks.everyday import pieces
from benchmarks.musicxml import Element

MUSESCORE = ("musescore3", "musescore4")
ALL = (*MUSESCORE, "lilypond", "verovio")


@dataclass(frozen=True)
class Texture:
    compose: Callable[[Random, pieces.Signs], Element]
    kinds: tuple[str, ...]
    # The engravers that print all of it.
    engravers: tuple[str, ...] = ALL


TEXTURES = {
    "lead-sheet": Texture(pieces.lead_sheet, ("chords", "form", "rhythm-section", "voices")),
    "band-part": Texture(pieces.band_part, ("form",), MUSESCORE),
    "hymn": Texture(pieces.hymn, ("words", "instruments")),
    "continuo": Texture(pieces.continuo, ("figures",)),
    "drum-kit": Texture(pieces.drum_kit, ("rhythm-section", "form"), MUSESCORE),
    "guitar": Texture(pieces.guitar, ("rhythm-section",), MUSESCORE),
    "song": Texture(pieces.song, ("chords", "words"), (*MUSESCORE, "lilypond")),
    "percussion": Texture(pieces.one_line_percussion, ("rhythm-section",)),
    "trio": Texture(pieces.trio, ("instruments", "rhythm-section", "chords"), (*MUSESCORE, "verovio")),
    "organ": Texture(pieces.organ, ("instruments", "voices")),
}
# The optional signs that each engraver prints from MusicXML. A truth holds no others.
COMMON_SIGNS = {"chords over one note", "no chord", "jumps", "many passes", "lyrics above", "small notes"}
SIGNS = {
    "musescore3": COMMON_SIGNS - {"no chord"},
    "musescore4": COMMON_SIGNS | {"bar repeats"},
    "lilypond": {"many passes"},
    "verovio": COMMON_SIGNS,
}
JAZZ_CHORDS = {
    "chordStyle": "jazz",
    "chordDescriptionFile": "chords_jazz.xml",
    "chordSymbolAFontFace": "MuseJazz Text",
    "chordSymbolAFontSize": "14",
}
GERMAN_CHORDS = {"useStandardNoteNames": "0", "useFullGermanNoteNames": "1"}
SOLFEGE_CHORDS = {"useStandardNoteNames": "0", "useSolfeggioNoteNames": "1"}
CHORD_STYLES: tuple[dict[str, str], ...] = (JAZZ_CHORDS, {}, GERMAN_CHORDS, SOLFEGE_CHORDS)


def rounds() -> Iterator[tuple[int, str, Engraver, Look]]:
    """Round after round, each texture with each of its engravers. Fonts and chord styles take turns."""
    for turn in count():
        for shift, (name, texture) in enumerate(TEXTURES.items()):
            for place, engraver in enumerate(ENGRAVERS):
                if engraver.name not in texture.engravers:
                    continue
                font = engraver.fonts[(turn + shift - 1) % len(engraver.fonts)]
                style = CHORD_STYLES[(2 * turn + turn // 2 + place + shift) % len(CHORD_STYLES)]
                style = {**style, "hideInstrumentNameIfOneInstrument": str(turn % 2)}
                yield turn, name, engraver, Look(font, multi_bar_rests=True, musescore_style=style)


def with_source_as_truth(engraver: Engraver) -> Engraver:
    """MuseScore's own export would leave out the tempos and rehearsal marks over multi-bar rests."""
    return replace(engraver, engrave=lambda source, look: replace(engraver.engrave(source, look), truth=source))


def everyday(output: Path, *, cases: int = 64, seed: int = 1, only: str = "") -> bool:
    """Engrave generated lead sheets, parts, hymns, continuo, drum and guitar music as cases.

    Args:
        output: The folder to put the cases in. Those that it already holds are kept.
        cases: How many cases the set has.
        seed: Another seed gives other music.
        only: Write only the cases with this text in their name.
    """
    output.mkdir(parents=True, exist_ok=True)
    dropped = 0
    for turn, name, engraver, look in islice(rounds(), cases):
        folder = output.resolve() / case_name(engraver, look.font, f"{name}-{turn + 1}")
        if only not in folder.name or folder.exists():
            continue
        dice, texture = Random(f"{seed} {folder.name}"), TEXTURES[name]
        sized = replace(look, staff_space_mm=round(dice.uniform(1.55, 1.8), 2))
        facts = {"book": engraver.name, "texture": name, "kinds": texture.kinds, "seed": seed}
        try:
            write_case(
                texture.compose(dice, SIGNS[engraver.name]), with_source_as_truth(engraver), sized, folder, facts
            )
        except GarbledError as error:
            print(f"dropped {folder.name}: {error}", flush=True)
            dropped += 1
        else:
            print(f"wrote {folder.name}", flush=True)
    return dropped == 0
