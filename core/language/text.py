"""Quoted text in a voice, and the lyrics within it."""

import re
import unicodedata

from scorewright.core.score.model import Lyric

# A quote closes only where a token can end, so apostrophes in words need no escape.
_AFTER_QUOTE = r"[\s)}>~\](<]|![A-Za-z0-9<>]|\^['\"‘“„]"
_CLOSES = rf"(?={_AFTER_QUOTE}|$)"
QUOTED = "|".join(
    rf"{left}(?:\\.|[^\\])*?{right}{_CLOSES}" for left, right in ("''", '""', "‘’", "’’", "“”", "””", "„“")
)
MAX_VERSES = 20

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PIECE = re.compile(r"\\.|.", re.DOTALL)


def clean_text(text: str) -> str:
    """Raises ValueError for what no score file can hold."""
    if found := _NOT_IN_XML.search(text):
        raise ValueError(f"the text holds the control character U+{ord(found[0]):04X}; remove it")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


def unquote(quoted: str) -> str:
    return clean_text(re.sub(r"\\(.)", r"\1", quoted[1:-1], flags=re.DOTALL))


def quote(text: str) -> str:
    return _enclose(text.replace("\\", "\\\\"))


def _enclose(escaped: str) -> str:
    return "'" + re.sub(rf"'(?={_AFTER_QUOTE})", r"\\'", escaped) + "'"


def parse_lyrics(token: str) -> tuple[Lyric, ...]:
    """Read one quoted syllable for each verse. With `^` before the quote, they stand above the staff."""
    quoted = token.removeprefix("^")
    verses: list[list[str]] = [[]]
    for piece in _PIECE.findall(clean_text(quoted[1:-1])):
        if piece == "|":
            verses.append([])
        else:
            verses[-1].append(piece)
    if len(verses) > MAX_VERSES:
        raise ValueError(f"there are more than {MAX_VERSES} verses; keep the first {MAX_VERSES}")
    lyrics = (_lyric(number, pieces) for number, pieces in enumerate(verses, 1))
    return tuple(lyric._replace(above=quoted != token) for lyric in lyrics if lyric.syllables)


def _lyric(verse: int, pieces: list[str]) -> Lyric:
    ending = ""
    while pieces and pieces[-1] in ("-", "‐", "_", " "):
        ending += pieces.pop()
    # A hyphen before the syllable repeats what the syllable before it has said.
    while pieces and pieces[0] in ("-", "‐", " "):
        del pieces[0]
    text = "".join("\0" if piece in ("~", "‿") else piece[-1] for piece in pieces)
    hyphen = "-" in ending or "‐" in ending
    return Lyric(verse, tuple(filter(None, text.split("\0"))), hyphen, "_" in ending and not hyphen)


def format_lyrics(lyrics: tuple[Lyric, ...]) -> str:
    below, above = [each for each in lyrics if not each.above], [each for each in lyrics if each.above]
    return (_format_verses(below) if below else "") + ("^" + _format_verses(above) if above else "")


def _format_verses(lyrics: list[Lyric]) -> str:
    verses = [""] * max(lyric.verse for lyric in lyrics)
    for lyric in lyrics:
        text = "~".join(re.sub(r"[\\|~‿]|[-‐_]$|^[-‐]", r"\\\g<0>", syllable) for syllable in lyric.syllables)
        verses[lyric.verse - 1] = text + ("-" if lyric.hyphen else "_" if lyric.extends else "")
    return _enclose("|".join(verses))
