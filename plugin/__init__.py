"""The QML and JavaScript that run inside MuseScore, and their installer."""
