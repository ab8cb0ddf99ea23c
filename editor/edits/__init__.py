"""Changing a user's files: the one edit path, its history, and the gate for outputs."""
