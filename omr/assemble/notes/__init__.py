"""Chords and rests, with their stems, beams, dots and accidentals."""
