"""MuseScore's files and the program itself: reading, editing, building, exporting and live editing."""
