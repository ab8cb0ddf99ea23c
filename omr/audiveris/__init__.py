"""Audiveris as an optional reader.

Its switches for chord symbols, unmarked tuplets, small notes, tremolos, fingerings and drums stay off, as it ships
them.
"""
