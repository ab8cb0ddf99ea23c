"""MuseScore's own XML, versions 3 and 4, read and changed with no MuseScore running."""
