"""Edits of a saved score's frame: bars, signatures, instruments, page and transposition."""
