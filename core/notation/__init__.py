"""The values of notation: pitch, time, clefs, keys, metres, marks, chord symbols, tempos and jumps."""
