"""Undo, redo and marks, kept beside the score."""
