"""Trains the scan detector. See docs/model-card.md."""
