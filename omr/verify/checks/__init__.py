"""One check for each kind of notation, run on aligned bars."""
