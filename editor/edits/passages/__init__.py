"""Some bars of a MuseScore file in the plan's language: read out, and written back."""
