"""Audiveris as an optional reader."""
