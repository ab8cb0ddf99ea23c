"""Fits the chance that a scanned bar is misread."""
