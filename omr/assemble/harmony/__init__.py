"""Chord symbols and chord diagrams, which leave the page before any other step can mistake their parts."""
