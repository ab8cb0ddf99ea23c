"""From a score to a checked MSCZ, by way of MuseScore's MusicXML import."""
