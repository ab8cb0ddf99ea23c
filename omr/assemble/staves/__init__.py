"""Systems, barlines, clefs, keys and time signatures, and which staff of the score each row is."""
