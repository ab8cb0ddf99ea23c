"""Linked parts and staves: copies of the music that MuseScore keeps in a file, and that have to follow it."""
