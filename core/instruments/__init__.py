"""Instruments by their printed names, with clef, transposition, range and sound."""
