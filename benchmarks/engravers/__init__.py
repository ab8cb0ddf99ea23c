"""Engraving a MusicXML score with other programs, and checking that the page says what the score says."""
