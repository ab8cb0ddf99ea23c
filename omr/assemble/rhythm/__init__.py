"""Metres, tuplets, the onset of each chord, and voices."""
