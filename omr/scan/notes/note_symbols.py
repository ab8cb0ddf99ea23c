"""Emits heads, stems, beams, flags and ledger lines as symbols that touch exactly, as in an exported PDF."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from scorewright.omr.model.symbols import Beam, Box, Glyph, PageSymbols, Point, Stroke
from scorewright.omr.scan.network.candidates import alternatives, confidence, presence
from scorewright.omr.scan.notes.heads import Head
from scorewright.omr.scan.notes.stems import Stem

STEM_WIDTH_SP, LEDGER_WIDTH_SP, LEDGER_LENGTH_SP = 0.12, 0.15, 0.7
BEAM_THICKNESS_SP, BEAM_PITCH_SP, STUB_SP = 0.45, 0.6, 0.4
HEAD_WIDTHS_SP = (1.1, 1.45)
SMALL_SIZE = 0.7
LEAST_STEM_SP = 1.6
_SLASHED = 0.5
# A small head among full-size ones is named so this surely, and has less than this share of their width.
_SURELY_SMALL, _SMALL_WIDTH = 0.9, 0.8


def add_notes(heads: Sequence[Head], groups: Sequence[list[Stem]], symbols: PageSymbols) -> None:
    for group in groups:
        own = [(head, _is_small_in_chord(head, stem)) for stem in group for head, _ in stem.heads]
        is_small = fmean(head.peak.chance("small") for head, is_lesser in own if not is_lesser) > 0.5
        for head, is_lesser in own:
            head.is_small = is_small or is_lesser
    places = _align([stem for group in groups for stem in group])
    for group in groups:
        _add_group(group, places, symbols)
    ledgers = {(round(head.x, 1), y) for head in heads for y in head.ledgers}
    reach = LEDGER_LENGTH_SP / 2
    symbols.strokes += [Stroke(Point(x - reach, y), Point(x + reach, y), LEDGER_WIDTH_SP) for x, y in sorted(ledgers)]
    symbols.glyphs += map(head_glyph, heads)


def _is_small_in_chord(head: Head, stem: Stem) -> bool:
    widest = max(other.peak.width for other, _ in stem.heads)
    return head.peak.chance("small") > _SURELY_SMALL and head.peak.width < _SMALL_WIDTH * widest


def head_glyph(head: Head) -> Glyph:
    half = head.staff.space * (SMALL_SIZE if head.is_small else 1) / 2
    box = Box(head.left, head.y - half, head.right, head.y + half)
    return Glyph(head.peak.name, box, confidence(head.peak) * head.step_confidence, alternatives(head.peak))


def _align(stems: list[Stem]) -> dict[Stem, float]:
    """Move each head's edge onto its stem, and return the x of each stem."""
    places, moved = {}, set()
    for stem in stems:
        # Old plates may have a stem on the wrong side of its heads.
        if all(side != stem.lean for _, side in stem.heads):
            stem.heads = [(head, stem.lean) for head, _ in stem.heads]
        usual = [head for head, side in stem.heads if side == stem.lean]
        size = usual[0].staff.space * (SMALL_SIZE if usual[0].is_small else 1)
        width = min(max(fmean(h.peak.width for h in usual), HEAD_WIDTHS_SP[0] * size), HEAD_WIDTHS_SP[1] * size)
        places[stem] = fmean(head.x for head in usual) + stem.lean * (width - STEM_WIDTH_SP) / 2
        for head, side in stem.heads:
            edge = places[stem] + side * STEM_WIDTH_SP / 2
            other = (head.left if side > 0 else head.right) if head in moved else edge - side * width
            head.left, head.right = sorted((edge, other))
            moved.add(head)
    return places


def _add_group(group: list[Stem], places: dict[Stem, float], symbols: PageSymbols) -> None:
    first, last = group[0], group[-1]
    slope = (last.y - first.y) / max(last.x - first.x, 0.5)

    def height(x: float) -> float:
        return first.y + slope * (x - places[first])

    for stem in group:
        x, root = places[stem], stem.lean * max(stem.lean * head.y for head, _ in stem.heads)
        tip = height(x) if len(group) > 1 else root - stem.lean * max(stem.lean * (root - stem.y), LEAST_STEM_SP)
        ends = sorted((root - 0.1 * stem.lean, tip))
        sure = presence(stem.tip, "lean") if stem.tip else 0.3
        hooks = tuple(round(chance, 4) for chance in stem.hooks.tolist())
        symbols.strokes.append(Stroke(Point(x, ends[0]), Point(x, ends[1]), STEM_WIDTH_SP, False, sure, hooks))
        if len(group) == 1:
            _add_flag(stem, x, tip, symbols)
    if len(group) == 1:
        return
    counts = {stem: 1 + int(stem.hooks[1:].argmax()) for stem in group}
    for level in range(max(counts.values())):
        # The first beam joins stems of either direction; the others lie on the side of the heads.
        for lean, members in groupby(group, lambda stem: (stem.lean if level else 1) * (counts[stem] > level)):  # noqa: B023
            if lean:
                run = list(members)
                left, right = places[run[0]], places[run[-1]]
                if len(run) == 1:
                    left, right = (left, left + STUB_SP) if run[0] is first else (left - STUB_SP, left)
                depth = lean * level * BEAM_PITCH_SP
                sure = min(float(stem.hooks[level + 1 :].sum()) for stem in run)
                ends_at = Point(left, height(left) + depth), Point(right, height(right) + depth)
                symbols.beams.append(Beam(*ends_at, BEAM_THICKNESS_SP, sure))


def _add_flag(stem: Stem, x: float, tip: float, symbols: PageSymbols) -> None:
    count = int(stem.hooks.argmax())
    if count and any(head.peak.name != "head-half" for head, _ in stem.heads):
        top, bottom = sorted((tip, tip + stem.lean * 2.4))
        others = tuple((f"flag-{n}", float(c)) for n, c in enumerate(stem.hooks) if 0 < n != count and c > 0.03)
        symbols.glyphs.append(Glyph(f"flag-{count}", Box(x, top, x + 1, bottom), float(stem.hooks[count]), others))
    if stem.tip and stem.tip.chance("slash") > _SLASHED and stem.heads[0][0].is_small:
        y = tip + stem.lean * 0.8
        symbols.glyphs.append(Glyph("grace-slash", Box(x - 0.4, y - 0.5, x + 0.6, y + 0.5), stem.tip.chance("slash")))
