"""The parts of the MusicXML reader. Its entry point is `musicxml/read.py`."""
