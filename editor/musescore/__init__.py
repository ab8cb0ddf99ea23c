"""The MuseScore program: finding it, running its command line, and checking what it wrote."""
