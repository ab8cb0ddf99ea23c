"""Build omr/pdf/glyphs/alphabets.npz: the letters of Latin, Cyrillic, Greek and Hebrew in open fonts.

Its measure of distance is the table of shapes'. Needs the test extra, and the URW, DejaVu and GNU FreeFont fonts.
"""

import dataclasses
import string
from pathlib import Path

import numpy as np

from scorewright.omr.pdf.glyphs import alphabets
from scorewright.omr.pdf.glyphs.descriptor import describe
from scorewright.omr.pdf.glyphs.shapes import Table, shipped_table
from training.glyph_table.sources import letters_of

FONTS = (
    *(f"NimbusRoman-{style}" for style in ("Regular", "Italic", "Bold")),
    *("C059-Roman", "C059-Italic", "P052-Roman", "P052-Italic", "NimbusSans-Regular", "NimbusSans-Bold"),
    *("DejaVuSerif", "DejaVuSans", "FreeSerif", "FreeSerifBold", "FreeSans"),
)
LATIN = f"{string.ascii_lowercase}àáâãäåæçèéêëìíîïñòóôõöøùúûüýœąćčďđęěğłńňőřśšşșťțůűźżžăāēīūė"
CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґўјљњћђџ"
GREEK = "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊ"
UNCASED = f"{string.digits}.,;:!?’“”«»()[]/&=+-–*©‿ßﬀﬁﬂﬃﬄςאבגדהוזחטיךכלםמןנסעףפץצקרשת"


def main() -> None:
    cased = LATIN + CYRILLIC + GREEK
    letters = cased + cased.upper() + UNCASED
    samples = sorted((each for font in FONTS for each in letters_of(font, letters)), key=lambda each: each.label)
    projection = shipped_table().projection
    table = Table(
        projection,
        np.array([describe(sample.contours) for sample in samples]) @ projection,
        *(np.array([getattr(sample, key) for sample in samples]) for key in ("label", "box", "advance")),
        *(np.array([getattr(sample, key) for sample in samples]) for key in ("letter", "italic", "bold")),
    )
    target = Path(alphabets.__file__).with_name(alphabets.TABLE)
    arrays = dataclasses.asdict(table)
    np.savez_compressed(target, **{k: a.astype(np.float16) if a.dtype.kind == "f" else a for k, a in arrays.items()})
    print(f"{target}: {len(samples)} letters, {target.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
