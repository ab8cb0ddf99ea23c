"""Scores a transcription against its truth: notes and marks, details, and what a case expects."""
