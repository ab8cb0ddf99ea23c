"""What is made from a score: built files, conversions, exports and audio."""
