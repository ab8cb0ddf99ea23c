"""Symbols that are recognised by their code or their shape: music glyphs and letters."""
