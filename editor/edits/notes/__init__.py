"""Edits of notes, marks and directions, made on the `Score`."""
