"""The files of a working directory: its manifest, corrections and draft record."""
