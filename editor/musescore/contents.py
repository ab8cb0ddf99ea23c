"""Opening a file that MuseScore wrote, to tell a finished one from a broken one, and to say what it holds."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from scorewright.core.errors import InputError
from scorewright.core.storage.archive import SCORE_SUFFIXES, parse_xml, read_score_xml
from scorewright.core.wording import counted
from scorewright.editor.mscx.file import format_version

AUDIO_SUFFIXES = (".wav", ".mp3", ".ogg", ".flac")
PAGED_SUFFIXES = (".png", ".svg")
BRAILLE_SUFFIX = ".brf"
# Where each bar lies and when it is played. It is asked for by us, and offered to no user.
POSITIONS_SUFFIX = ".mpos"
ONSETS_SUFFIX = ".spos"
# Where nothing plays, MuseScore 3 brings its rounding noise up to full level, and that lies far off centre.
_MOST_OFFSET = 0.1
_PROGRAM_CHANGE, _CHANNEL_PRESSURE, _NOTE_ON, _SYSTEM, _META = 0xC, 0xD, 0x9, 0xF0, 0xFF


class Content(NamedTuple):
    # Such as "3 pages".
    summary: str
    # What is suspicious in a whole file, as the end of a sentence.
    doubt: str = ""


class FaultyOutputError(Exception):
    """What is wrong with the file, as the end of a sentence."""


def content_of(path: Path) -> Content:
    if not path.stat().st_size:
        raise FaultyOutputError("is empty")
    try:
        return _READERS[path.suffix.lower()](path)
    # PyMuPDF and soundfile raise kinds of RuntimeError, and Pillow OSError or SyntaxError.
    except (InputError, OSError, RuntimeError, SyntaxError, ValueError, StopIteration):
        raise FaultyOutputError("is damaged") from None


def _score(path: Path) -> Content:
    root = read_score_xml(path)
    if not (bars := len(root.xpath("Score/Staff[1]/Measure[not(multiMeasureRest)] | part[1]/measure"))):
        raise FaultyOutputError("has no bars")
    notes = int(root.xpath("count(Score/Staff/descendant::Note) + count(part/measure/note[not(rest)])"))
    summary = f"{counted(bars, 'bar')}, {counted(notes, 'note')}"
    if path.suffix.lower() == ".mscx" and format_version(root) >= 4:
        return Content(summary, "lacks the style, mixer and linked parts, which MuseScore 4 keeps only in an .mscz")
    return Content(summary)


def _pdf(path: Path) -> Content:
    import pymupdf

    data = path.read_bytes()
    if b"%%EOF" not in data[-1024:]:
        raise ValueError
    with pymupdf.open(stream=data, filetype="pdf") as document:
        if not document.page_count:
            raise FaultyOutputError("has no pages")
        blank = [str(n + 1) for n in range(document.page_count) if not document[n].get_bboxlog()]
        return Content(counted(document.page_count, "page"), f"is blank on page {', '.join(blank)}" if blank else "")


def _png(path: Path) -> Content:
    from PIL import Image

    with Image.open(path, formats=["PNG"]) as image:
        return Content(f"{image.width} x {image.height} pixels", "is blank" if image.getcolors(1) else "")


def _svg(path: Path) -> Content:
    root = parse_xml(path.read_bytes(), str(path))
    if not str(root.tag).endswith("svg"):
        raise ValueError
    shapes = sum(1 for _ in root.iter("{*}path", "{*}polyline", "{*}image", "{*}text"))
    return Content(counted(shapes, "shape"), "" if shapes else "is blank")


def _midi(path: Path) -> Content:
    data = path.read_bytes()
    position, notes, tracks = 14, 0, int.from_bytes(data[10:12])
    if not data.startswith(b"MThd") or not tracks:
        raise ValueError
    for _ in range(tracks):
        start = position + 8
        position = start + int.from_bytes(data[start - 4 : start])
        if data[start - 8 : start - 4] != b"MTrk" or data[position - 3 : position] != b"\xff\x2f\x00":
            raise ValueError
        notes += _notes_in_track(iter(data[start:position]))
    return Content(f"{counted(tracks, 'track')}, {counted(notes, 'note')}", "" if notes else "plays no note")


def _notes_in_track(stream: Iterator[int]) -> int:
    notes = status = 0
    while True:
        _quantity(stream)
        if (first := next(stream)) >= _SYSTEM:
            if first == _META and next(stream) == 0x2F:
                return notes
            for _ in range(_quantity(stream)):
                next(stream)
            continue
        # An event with no status byte has the one before.
        if first & 0x80:
            status, _ = first >> 4, next(stream)
        velocity = 0 if status in (_PROGRAM_CHANGE, _CHANNEL_PRESSURE) else next(stream)
        if velocity and status == _NOTE_ON:
            notes += 1


def _quantity(stream: Iterator[int]) -> int:
    value = 0
    while (byte := next(stream)) & 0x80:
        value = value << 7 | byte & 0x7F
    return value << 7 | byte


def _audio(path: Path) -> Content:
    from scorewright.editor.musescore.levels import measure

    if not (levels := measure(path)).seconds:
        raise FaultyOutputError("holds no sound, since the score has no notes that play or MuseScore no sound font")
    if (whole := levels.between()).is_silent or abs(levels.offset) > _MOST_OFFSET:
        return Content(f"{levels.seconds:.1f} s with no music", "has no music in it; `listen` says why")
    return Content(f"{levels.seconds:.1f} s, peak {whole.peak_db} dBFS")


def _braille(path: Path) -> Content:
    if not (lines := path.read_text(encoding="utf-8").strip().splitlines()):
        raise FaultyOutputError("is empty")
    return Content(counted(len(lines), "line"))


def _positions(path: Path) -> Content:
    return Content(counted(len(parse_xml(path.read_bytes(), str(path)).findall("elements/element")), "bar"))


_READERS: dict[str, Callable[[Path], Content]] = {
    **dict.fromkeys(SCORE_SUFFIXES, _score),
    **{".pdf": _pdf, ".png": _png, ".svg": _svg, ".mid": _midi, ".midi": _midi},
    **dict.fromkeys(AUDIO_SUFFIXES, _audio),
    **{BRAILLE_SUFFIX: _braille, POSITIONS_SUFFIX: _positions, ONSETS_SUFFIX: _positions},
}
OUTPUT_SUFFIXES = tuple(suffix for suffix in _READERS if suffix not in (POSITIONS_SUFFIX, ONSETS_SUFFIX))
