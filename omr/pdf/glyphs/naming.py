"""From a label and an outline on the page to the glyphs or the word that they stand for."""

from collections.abc import Sequence

from scorewright.omr.model.symbols import DYNAMIC, NAMES, UNKNOWN, Box, Glyph, PageSymbols, Word, union
from scorewright.omr.pdf.content.outline import Contour, pieces
from scorewright.omr.pdf.glyphs.codes import TEXT
from scorewright.omr.pdf.glyphs.shapes import Guess
from scorewright.omr.pdf.lines.staves import Scale

# A digit's height, in ems.
DIGIT_HEIGHT = 0.68
LEAST_BRACE_SP = 3.2
# How far left of its staves a brace may stand, outside of a bracket or two.
FARTHEST_BRACE_SP = 4.0


def add_named(symbols: PageSymbols, guess: Guess, box: Box, contours: Sequence[Contour] = ()) -> None:
    """Add the glyphs or the word that a label stands for. `contours` are needed only if `needs_contours`."""
    label = guess.label
    if label.startswith(TEXT):
        size = box.height / DIGIT_HEIGHT
        symbols.words.append(Word(label[len(TEXT) :], box, box.bottom, size, True, False, guess.confidence))
    elif "+" in label:
        boxes = [piece[0].box for piece in pieces(contours)]
        if label.startswith("paren"):
            boxes.sort()
        parts = (boxes[0], union(boxes[1:])) if len(boxes) > 1 else (box, box)
        symbols.glyphs += [
            Glyph(name, part, guess.confidence) for name, part in zip(label.split("+"), parts, strict=True)
        ]
    else:
        if label in ("wiggle", "arpeggio"):
            label = "arpeggio" if box.height > 1.15 * box.width else "wiggle"
        elif contours:
            label = _finer_head(label, box, contours)
        others = tuple(pair for pair in guess.alternatives if pair[0] in NAMES or pair[0].startswith(DYNAMIC))
        symbols.glyphs.append(Glyph(label, box, 0.0 if label == UNKNOWN else guess.confidence, others))


def needs_contours(label: str) -> bool:
    return "+" in label or label.startswith(("head-slash", "head-x", "head-triangle"))


def _finer_head(label: str, box: Box, contours: Sequence[Contour]) -> str:
    """Tell apart the noteheads that share a label, by their holes and their points."""
    # Two strokes that cross are two contours too, but neither is a hole in the other.
    is_hollow = len(contours) == 2 and len(pieces(contours)) == 1
    if label in ("head-slash", "head-x") and is_hollow:
        return f"{label}-white"
    # A ring and a cross leave four holes.
    if label == "head-x" and len(contours) == 5:
        return "head-circle-x"
    if label.startswith("head-triangle"):
        foot = [p.real for contour in contours for p in contour.points if p.imag > box.bottom - box.height / 8]
        if foot and all(abs(x - box.x) < box.width / 4 for x in foot):
            return label.replace("triangle", "inverted-triangle")
    return label


def stands_before_system(box: Box, scale: Scale) -> bool:
    """Whether the box is tall and narrow and reaches along the left of a staff, as a brace or half of one does."""
    space = scale.usual
    if box.height < LEAST_BRACE_SP * space or box.height < 2.4 * box.width:
        return False
    return any(
        box.left < staff.left and -FARTHEST_BRACE_SP * space < box.right - staff.left < 2 * space
        for staff in scale.staves
        if box.top < staff.bottom + space and staff.top - space < box.bottom
    )


def is_bracket_tip(box: Box, scale: Scale) -> bool:
    """Whether the box curls over the top or bottom left corner of a staff."""
    staff, space = scale.staff_at(box.y), scale.usual
    outside = max(staff.top - box.y, box.y - staff.bottom)
    return (
        -1.8 * space < box.left - staff.left < -0.2 * space
        and box.right > staff.left - 0.2 * space
        and 0 < outside < 1.6 * space
        and min(abs(box.bottom - staff.top), abs(box.top - staff.bottom)) < 0.9 * space
        and max(box.width, box.height) < 2.8 * space
        and box.width > space
    )
