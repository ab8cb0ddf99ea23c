"""What a MIDI file plays, read without any of our own code."""

from dataclasses import dataclass

_DATA_BYTES = {0x8: 2, 0x9: 2, 0xA: 2, 0xB: 2, 0xC: 1, 0xD: 1, 0xE: 2}
_PORT = 0x21
DRUM_CHANNEL = 9


@dataclass(frozen=True)
class Played:
    pitch: int
    # From 1, as in MusicXML.
    program: int
    channel: int


def played_notes(path):
    """For each track with notes, its notes in order."""
    data = path.read_bytes()
    assert data.startswith(b"MThd")
    position, programs, tracks = 14, {}, []
    while position < len(data):
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        events = list(_events(iter(data[position + 8 : end])))
        # MuseScore names a track's port only after its first program change.
        port = next((values[1] for status, values in events if status == 0xFF and values[0] == _PORT), 0)
        programs |= {(port, status & 15): values[0] + 1 for status, values in events if status >> 4 == 0xC}
        tracks.append([(port, status & 15, values[0]) for status, values in events if status >> 4 == 9 and values[1]])
        position = end
    # Programs are read last, so that two parts on one channel are heard to clash.
    return [
        [Played(pitch, programs.get((port, channel), 1), channel) for port, channel, pitch in track]
        for track in tracks
        if track
    ]


def _events(stream):
    status = 0
    while _quantity(stream) is not None:
        first = next(stream)
        if first >= 0xF0:
            kind = [next(stream)] if first == 0xFF else []
            yield first, kind + [next(stream) for _ in range(_quantity(stream))]
        else:
            # An event may leave out its status, and then has the one before.
            status, values = (first, []) if first & 0x80 else (status, [first])
            yield status, values + [next(stream) for _ in range(_DATA_BYTES[status >> 4] - len(values))]


def _quantity(stream):
    value = 0
    for byte in stream:
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value
    return None
