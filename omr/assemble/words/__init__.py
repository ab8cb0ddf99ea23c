"""Lyrics, titles and other text."""
