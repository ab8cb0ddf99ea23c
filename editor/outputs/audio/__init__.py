"""Rendering a score to sound, measuring it, and playing it."""
