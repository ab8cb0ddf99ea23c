"""Users' files, opened as pages."""
