"""From a score to an MSCZ: written as MSCX, opened and saved by MuseScore, and compared with what comes back."""
