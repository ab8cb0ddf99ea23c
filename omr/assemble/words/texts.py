"""The words among the staves that are not lyrics: tempos, chord symbols, jumps, rehearsal marks and expression."""

import re
from contextlib import suppress

from scorewright.core.notation.chord_symbols import parse_chord
from scorewright.core.notation.jumps import find_jump
from scorewright.core.notation.marks import DYNAMICS, Mark
from scorewright.core.notation.tempo import parse_tempo
from scorewright.omr.assemble.common.model import Row, WorkingPage
from scorewright.omr.assemble.common.numbers import is_framed
from scorewright.omr.assemble.common.phrases import Phrase, phrases_of
from scorewright.omr.model.performance_words import TEMPO_WORDS, is_direction, mended_direction
from scorewright.omr.model.symbols import Box

MAX_TEXT_DISTANCE = 7.5
MAX_TEXT_LENGTH = 300
# Fewer chord symbols than this on a scanned page are taken for stray letters.
MIN_SCANNED_CHORDS = 3
_SPECK = re.compile(r"[a-zA-HJ-Z]\W?")
_CHORD_START = re.compile(r"[A-G](?![a-z]{3})|[A-G][#b]?(maj|min|dim|aug|sus|add)|N\.?C")


def owner_of(page: WorkingPage, box: Box, bias: float = 0) -> Row:
    """The row that a direction belongs to. The row above counts as nearer by `bias`."""
    above, below = page.rows_around(box.x, box.y)
    if above is None or below is None:
        return above or below or page.nearest_row(box.x, box.y)

    def gap(row: Row) -> float:
        near = (c.distance(box.y) for c in row.chords if box.left - 2 < c.middle < box.right + 1)
        return (row.distance(box.y) + min(row.distance(box.y), *near, 99)) / 2

    if bias and below in above.system.braced_rows(above) and box.y < below.box.top:
        return above
    if bias > 0 and above.verses:
        return above if box.y < above.verses[0] else below
    sounding = [any(c.heads and box.left - 4 < c.x < box.right + 4 for c in row.chords) for row in (above, below)]
    if bias > 0:
        # Singers have their marks above, clear of the words; a staff that rests has none.
        bias += -2 * below.has_lyrics + 4 * (sounding[0] - sounding[1])
        bias += 1.5 * (above.system is below.system and not below.has_lyrics and below.distance(box.y) > 0.5)
    return above if gap(above) - bias < gap(below) else below


def read_texts(page: WorkingPage) -> None:
    phrases = phrases_of(page.words)
    chords = {phrase: _chord_symbols(page, phrase) for phrase in phrases}
    if not page.is_exact and sum(map(len, chords.values())) < MIN_SCANNED_CHORDS:
        chords = {}
    for phrase in phrases:
        box = phrase.box
        nearest = page.nearest_row(box.x, box.y)
        is_speck = not page.is_exact and not chords.get(phrase) and _SPECK.fullmatch(phrase.text)
        if nearest.distance(box.y) < MAX_TEXT_DISTANCE and box.right > nearest.box.left - 3 and not is_speck:
            for piece in chords.get(phrase) or [phrase]:
                _read(page, piece, is_chord=piece is not phrase)
            page.use(phrase.words)


def _chord_symbols(page: WorkingPage, phrase: Phrase) -> list[Phrase]:
    """Split a phrase into chord symbols, which may stand close together. Empty if it is not all chord symbols."""
    pieces: list[Phrase] = []
    for word in phrase.words:
        if not pieces or (word.text[0] in "ABCDEFG" and not pieces[-1].words[-1].text.endswith("/")):
            pieces.append(Phrase([]))
        pieces[-1].words.append(word)
    # A few scanned letters do not show whether they are italic.
    is_italic = phrase.main.italic and page.is_exact
    return pieces if not is_italic and all(_chord_text(piece) for piece in pieces) else []


def _chord_text(phrase: Phrase) -> str:
    text = phrase.text.replace(" ", "").replace("♭", "b").replace("♯", "#").replace("−", "-").replace("–", "-")
    with suppress(ValueError):
        if _CHORD_START.match(text) and (parse_chord(text).is_understood or re.search(r"\d", text)):
            return text
    return ""


def _read(page: WorkingPage, phrase: Phrase, is_chord: bool) -> None:
    text, box, word = phrase.text[:MAX_TEXT_LENGTH], phrase.box, phrase.main
    text = text if page.is_exact or is_chord or not word.italic else mended_direction(text)
    above, below = page.rows_around(box.x, box.y)
    row = owner_of(page, box, 1.5 if word.italic else -1.5)
    system = row.system
    is_over_system = row is below and row is system.rows[0]
    bar = system.bar_at(box.left + 1)
    at_barline = abs(box.x - bar.left) < 1.3 or box.right < system.header_right or abs(box.x - bar.right) < 1.3
    if jump := find_jump(text):
        system.bar_at(min(box.right - 2, box.x + 2)).jumps.append(jump)
    elif is_framed(page, box) or (is_over_system and word.bold and at_barline and re.fullmatch(r"[A-Z]{1,2}", text)):
        if len(text) < 12:
            start = min(system.bars, key=lambda m: abs(max(m.left, system.header_right) - box.x))
            system.place(system.rows[0], start.left, Mark("rehearsal", text))
        else:
            system.place(row, box.left, Mark("tech", text))
    elif is_chord:
        row = below if below and (above is None or below.distance(box.y) < above.distance(box.y) + 3) else row
        row.system.place(row, box.left + min(box.width / 2, 1) - 0.5, Mark("chord", _chord_text(phrase)))
    elif text in DYNAMICS.split() and word.italic:
        system.place(row, box.x - 0.6, Mark(text))
    elif re.search(r"[^\W\d_]|=", text):
        system.place(row, box.left, _words(text, phrase, row, is_over_system))


def _words(text: str, phrase: Phrase, row: Row, is_over_system: bool) -> Mark:
    word = phrase.main
    text = re.sub(r"(?<=\d) ?(\.?) ?= ?", r"\1=", text)
    is_tempo = (
        "=" in text or (word.bold and not word.italic) or not TEMPO_WORDS.isdisjoint(re.findall(r"\w+", text.lower()))
    )
    opens_page = row.system is row.system.page.systems[0] and phrase.box.left < row.system.bars[0].right
    is_heading = opens_page and text[0].isupper() and any(map(is_direction, text.split()))
    if is_over_system and (is_tempo or is_heading):
        with suppress(ValueError):
            parse_tempo(text)
            return Mark("tempo", text)
    is_above = phrase.box.y < row.box.y
    if word.italic:
        return Mark("text", text, "above" if is_above else "")
    return Mark("tech", text, "" if is_above else "below")
