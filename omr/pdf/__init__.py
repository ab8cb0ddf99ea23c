"""Reads the symbols of a PDF page that a notation program exported."""
