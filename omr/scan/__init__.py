"""The symbols of a scanned page, seen by a small network."""
