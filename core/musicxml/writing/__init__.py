"""The parts of the MusicXML writer. Its entry point is `musicxml/write.py`."""
