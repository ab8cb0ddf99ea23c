"""Builds the table of glyph shapes that the PDF reader names outlines by."""
