"""The rules of notation, which work out accidentals, ties, slurs, beams and the like over a score."""
