"""The content of a MusicXML element that the score model cannot hold, as words for comparing two files."""

import re
from collections.abc import Iterator

from scorewright.core.musicxml.reading.fields import Element

# The model holds these, or they are engraving.
_IGNORED = {"step", "octave", "duration", "voice", "type", "dot", "stem", "beam", "staff", "time-modification"}
_IGNORED |= {"tuplet", "tie", "tied", "slur", "divisions", "offset"}
_LOOKS = re.compile(r"(default|relative|bezier|font)-.*|color|placement|id|[hv]align|justify|width|height")


def content_of(element: Element) -> Iterator[str]:
    for name, value in sorted(element.items()):
        if not _LOOKS.fullmatch(name):
            yield f"{element.tag!s}.{name}={value}"
    if text := (element.text or "").strip():
        yield f"{element.tag!s}={text}"
    elif not len(element):
        yield str(element.tag)
    for child in element.iterchildren("*"):
        if child.tag not in _IGNORED:
            yield from content_of(child)
