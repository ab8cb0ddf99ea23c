"""Describing a score to a person: its overview and its bar numbers."""
