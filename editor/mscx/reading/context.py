"""What reading or writing one staff's notation has to know."""

import re
from dataclasses import dataclass

from scorewright.core.instruments.instrument import Transposition
from scorewright.core.score.model import MAX_VOICES, Part
from scorewright.editor.mscx.elements import names
from scorewright.editor.mscx.elements.walk import ACCIDENTAL_CHARACTERS, Element, flat_text

_SYMBOL_TEXTS = ACCIDENTAL_CHARACTERS | {"space": " ", "metAugmentationDot": "."}
_SYMBOL_TEXTS |= dict.fromkeys(("lyricsElision", "lyricsElisionNarrow", "lyricsElisionWide"), "‿")
_SYMBOL_TEXTS |= {f"metNote{name}": value for value, name in names.METRONOME_NOTES.items()}
_SYMBOL_TEXTS |= {
    f"dynamic{name}": name[0].lower() for name in ("Piano", "Mezzo", "Forte", "Rinforzando", "Sforzando", "Z")
}
# MuseScore 4 writes the metronome's notes as characters of its text font.
_GLYPHS = str.maketrans({"\ueca2": "1", "\ueca3": "2", "\ueca5": "4", "\ueca7": "8", "\ueca9": "16", "\uecb7": "."})


@dataclass(frozen=True)
class StaffContext:
    # The file format's, such as 3.01 or 4.2.
    version: float
    part: Part
    # In the score, from 0.
    staff: int
    # A change of instrument makes it differ from the part's.
    transposition: Transposition
    shows_concert_keys: bool = False

    @property
    def is_tablature(self) -> bool:
        return self.part.is_tablature(self.staff)

    @property
    def arpeggio_span(self) -> int:
        """The `<span>` of an arpeggio that reaches the next staff. Format 4.2 began to count it in voices."""
        return MAX_VOICES + 1 if self.version >= 4.2 else 2

    def is_placed_by_direction(self, element: Element) -> bool:
        """Whether the element has a direction like a stem's, as from format 4.4.

        With none, it stands above a voice, and below other staves.
        """
        return self.version >= 4.4 and element.tag in ("Dynamic", "HairPin", "Expression")

    @property
    def articulations(self) -> dict[str, tuple[str, ...]]:
        return names.OLD_ARTICULATIONS if self.version < 3.02 else names.ARTICULATIONS


def words_of(element: Element | None) -> str:
    """A text without its formatting. Notes of a metronome mark become their values, as a plan has them."""
    text = "" if element is None else flat_text(element, _SYMBOL_TEXTS)
    return re.sub(r"(?<=\d) +\.", ".", text.translate(_GLYPHS)).strip()
