"""A running MuseScore, reached through a plugin."""
