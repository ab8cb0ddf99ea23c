"""Signs that abcm2ps draws as a thin line and separate filled pieces."""

from functools import reduce

from scorewright.omr.model.symbols import UNKNOWN, Box, Glyph, PageSymbols, Stroke
from scorewright.omr.pdf.content.outline import bounds
from scorewright.omr.pdf.lines.staves import Scale

# The slant of a rest's stem, as run over rise.
LEAST_REST_SLANT, MOST_REST_SLANT = 0.15, 0.5
LARGEST_HOOK_SP = 1.4
HOOK_REACH_SP = 0.2
RESTS_BY_HOOKS = {hooks: f"rest-{4 * 2**hooks}" for hooks in range(1, 6)}
LONGEST_MORDENT_LINE_SP = 2.0


def join_composites(symbols: PageSymbols, scale: Scale) -> None:
    unknown = [glyph for glyph in symbols.glyphs if glyph.name == UNKNOWN]
    pralls = [glyph for glyph in symbols.glyphs if glyph.name == "prall"]
    used: set[Glyph | Stroke] = set()
    for stroke in symbols.strokes if unknown or pralls else ():
        space = scale.space_at(stroke.start.y)
        hooks = [glyph for glyph in unknown if _hangs_on(glyph.box, stroke, space)]
        if name := RESTS_BY_HOOKS.get(len(hooks)):
            line = bounds([complex(*stroke.start), complex(*stroke.end)])
            symbols.glyphs.append(Glyph(name, reduce(Box.joined, (hook.box for hook in hooks), line)))
            used |= {stroke, *hooks}
        for prall in pralls:
            if _crosses(stroke, prall.box, space):
                prall.name = "mordent"
                used.add(stroke)
    symbols.glyphs = [glyph for glyph in symbols.glyphs if glyph not in used]
    symbols.strokes = [stroke for stroke in symbols.strokes if stroke not in used]


def _hangs_on(hook: Box, stem: Stroke, space: float) -> bool:
    """Whether the hook ends on the left of a line that slants as a rest's stem does."""
    run, rise, reach = stem.end.x - stem.start.x, stem.start.y - stem.end.y, HOOK_REACH_SP * space
    return (
        LEAST_REST_SLANT * rise < run < MOST_REST_SLANT * rise
        and max(hook.width, hook.height) < LARGEST_HOOK_SP * space
        and stem.end.y - reach < hook.y < stem.start.y
        and abs(hook.right - stem.start.x - run * (stem.start.y - hook.y) / rise) < reach
    )


def _crosses(stroke: Stroke, sign: Box, space: float) -> bool:
    (left, top), (right, bottom) = stroke.start, stroke.end
    is_centred = max(abs(left - sign.x), abs(right - sign.x)) < sign.width / 4
    return is_centred and top <= sign.top and sign.bottom <= bottom < top + LONGEST_MORDENT_LINE_SP * space
