"""MuseScore's command line and its files."""
