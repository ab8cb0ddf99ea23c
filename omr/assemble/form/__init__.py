"""What says how a piece is laid out and how fast it goes: tempos, rehearsal marks, repeats, endings and long rests."""
