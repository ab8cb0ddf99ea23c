"""Setting aside the ink that the detector has surely named, which the recogniser then need not see."""

from collections.abc import Iterable, Sequence

import numpy as np

from scorewright.ingest.arrays import Mask
from scorewright.omr.model.grouping import ByPlace
from scorewright.omr.model.symbols import (
    ACCIDENTALS,
    CLEFS,
    DYNAMIC,
    Box,
    Glyph,
    PageSymbols,
    beam_ink,
    flag_ink,
    grown,
    spanning,
)
from scorewright.omr.text.blobs import Blob

SURE, LIKELY = 0.95, 0.8
# Symbols are set on straightened staves, and so lie a little off their ink.
MARGIN_SP, HEAD_WIDTH_SP = 0.35, 1.2
# No letter is as long as a slur or a hairpin of this length, and fills so little of its box.
LEAST_LINE_SP, MOST_LINE_FILL = 2.5, 0.35
_UNLIKE_LETTERS = ("fermata", "segno", "coda")
_SIGNS = {*CLEFS, *_UNLIKE_LETTERS, "head-black", "accent", "ped", "ped-end"}


def sure_notes(symbols: PageSymbols) -> set[Glyph]:
    """The confidently detected heads with stems, and their accidentals. No letter is mistaken for these."""
    sure = [glyph for glyph in symbols.glyphs if glyph.confidence > SURE]
    stemmed = (glyph for glyph in sure if any(symbols.stems[n].confidence > SURE for n in glyph.stems))
    heads = ByPlace(stemmed, lambda head: head.box.y)

    def is_before_a_head(box: Box) -> bool:
        return any(0 < head.box.x - box.x < 2 * head.box.width for head in heads.between(box.top, box.bottom))

    return {*heads.items, *(glyph for glyph in sure if glyph.name in ACCIDENTALS and is_before_a_head(glyph.box))}


def without_music(blobs: Sequence[Blob], symbols: PageSymbols, space: float) -> list[Blob]:
    """The blobs that are no note, slur, hairpin or chord diagram."""
    solid = [*(glyph.box for glyph in sure_notes(symbols)), *(grid.box for grid in symbols.grids)]
    solid += [glyph.box for glyph in symbols.glyphs if glyph.name in _UNLIKE_LETTERS and glyph.confidence > SURE]
    thin = [hairpin.box for hairpin in symbols.hairpins]
    thin += [spanning(curve.start, curve.middle).joined(spanning(curve.middle, curve.end)) for curve in symbols.curves]
    return [
        blob
        for blob, is_solid, is_thin in zip(
            blobs, _inside(blobs, solid, space), _inside(blobs, thin, space), strict=True
        )
        if not is_solid
        and not (is_thin and blob.box.width > LEAST_LINE_SP * space and blob.area < MOST_LINE_FILL * blob.box.area)
    ]


def in_signs(blobs: Sequence[Blob], symbols: PageSymbols, space: float) -> set[Blob]:
    """The blobs of dynamics, beams and other signs. The detector sees these in words too, so they count only alone."""
    # An f may be the chord F.
    names = (g for g in symbols.glyphs if g.name in _SIGNS or (g.name.startswith(DYNAMIC) and g.name != f"{DYNAMIC}f"))
    boxes = [glyph.box for glyph in (*names, *flag_ink(symbols.stems, space)) if glyph.confidence > LIKELY]
    boxes += [grown(spanning(beam.start, beam.end), beam.thickness / 2) for beam in beam_ink(symbols.stems, space)]
    stems = (spanning(stem.root, stem.tip) for stem in symbols.stems if stem.confidence > LIKELY)
    boxes += [
        grown(box, space / 2)._replace(left=box.left - HEAD_WIDTH_SP * space, right=box.right + HEAD_WIDTH_SP * space)
        for box in stems
    ]
    inside = _inside(blobs, boxes, space)
    return {blob for blob, is_inside in zip(blobs, inside, strict=True) if is_inside}


def _inside(blobs: Sequence[Blob], boxes: Iterable[Box], space: float) -> Mask:
    inner = np.array([blob.box for blob in blobs], np.float32).reshape(-1, 1, 4)
    outer = np.array([grown(box, MARGIN_SP * space) for box in boxes], np.float32).reshape(1, -1, 4)
    within = (inner[..., 0] >= outer[..., 0]) & (inner[..., 1] >= outer[..., 1])
    return np.asarray((within & (inner[..., 2] <= outer[..., 2]) & (inner[..., 3] <= outer[..., 3])).any(axis=1))
