"""Turns detections into every symbol that is not part of a note."""
