"""Text recognition on a scanned page."""
