"""Linked parts and staves: copies of the music that MuseScore keeps in a file, and that have to follow it.

A linked part keeps its own style, frames and breaks, and whatever was added to it alone. It is transposed even if the
score is shown at concert pitch, and a part made of some voices takes only those. Page, line breaks, visibility and
mixer are the full score's own.
"""
