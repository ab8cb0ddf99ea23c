"""Builds the scan detector. Not part of the wheel; see docs/model-card.md."""
