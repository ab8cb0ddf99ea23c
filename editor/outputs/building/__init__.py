"""From a score to an MSCZ: written as MSCX, opened and saved by MuseScore, and compared with what comes back.

MuseScore's MusicXML import is not used: it loses jumps, movements and changes of instrument, and is many times slower.
"""
