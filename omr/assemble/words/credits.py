"""The titles and names over the first system, the notice at its page's foot, and movements' titles."""

import re

from scorewright.core.instruments.matching import match_name
from scorewright.core.notation.jumps import find_jump
from scorewright.omr.assemble.common.model import System, WorkingPage
from scorewright.omr.assemble.common.phrases import Phrase, phrases_of
from scorewright.omr.model.performance_words import NOTICE, is_direction

# Words nearer to a staff than this are directions, unless they are centred or flush right.
MIN_CREDIT_DISTANCE = 5.5
MAX_OFF_CENTRE = 2.5
MAX_CREDIT_LENGTH = 1000
MAX_SCANNED_INSET = 7
_CREDIT_WORDS = re.compile(r"(words|music|text|musik|paroles|musique|arranged) (by|von|de) ", re.IGNORECASE)
_NUMBER = re.compile(r"N[or°º]\.? ?\d+\.?")
_ROLES = {
    "arranger": r"\b(arr|arranged|arrangement|bearb|harm|transcr\w*)\b",
    "lyricist": r"\b(words|text|lyrics|paroles|poem|poésie|gedicht)\b",
    "opus": r"^\(?(op|opus|bwv|kv?|hob|d|woo)\b\.? ?[\w.:, ]{1,16}\)?$",
}


def read_credits(page: WorkingPage) -> dict[str, str]:
    system = page.systems[0]
    box = system.box
    found: dict[str, list[Phrase]] = {}
    phrases = phrases_of([word for word in page.words if word.baseline < box.top - 1])
    centred = [phrase for phrase in phrases if _is_centred(page, phrase) and box.top - phrase.box.y > 3.5]
    largest = max((phrase.main.size for phrase in centred), default=0)
    for phrase in phrases:
        is_high = box.top - phrase.box.y > MIN_CREDIT_DISTANCE
        role = next((role for role, words in _ROLES.items() if re.search(words, phrase.text, re.IGNORECASE)), "")
        is_metronome_mark = re.search(r"=\s*\d", phrase.text)
        is_direction_for_staff = not is_high and _is_performance_direction(phrase)
        if phrase.text.isdecimal() or len(phrase.text) < 2 or is_metronome_mark or is_direction_for_staff:
            continue
        is_flush_left = phrase.box.left < min(row.box.left for row in page.rows) + 1
        is_flush_right = phrase.box.right > box.right - (2 if page.is_exact else MAX_SCANNED_INSET)
        if phrase in centred:
            role = "title" if phrase.main.size > 0.97 * largest else "subtitle"
        elif is_flush_right and (is_high or len(phrase.text) > 8):
            role = role or "composer"
        elif is_flush_left and (role or is_high) and not phrase.main.bold:
            role = role or "lyricist"
        elif not _CREDIT_WORDS.match(phrase.text):
            continue
        found.setdefault(role or "composer", []).append(phrase)
    foot = page.systems[-1].box.bottom + MIN_CREDIT_DISTANCE + 2
    notices = phrases_of([word for word in page.words if word.box.top > foot])
    if notices := [p for p in notices if NOTICE.search(p.text)]:
        found["rights"] = notices
    page.use(word for phrases in found.values() for phrase in phrases for word in phrase.words)
    credits = {role: "\n".join(p.text for p in phrases)[:MAX_CREDIT_LENGTH] for role, phrases in found.items()}
    # A player's part has its name among the titles.
    if len(system.rows) == 1 and not system.rows[0].label and match_name(credits.get("subtitle", "")):
        system.rows[0].label = credits.pop("subtitle")
    # Old collections print a piece's number where a part's name would be.
    for row in (row for row in system.rows if _NUMBER.fullmatch(row.label)):
        credits.setdefault("subtitle" if credits.get("title", row.label) != row.label else "title", row.label)
        row.label = ""
    return credits


def _is_performance_direction(phrase: Phrase) -> bool:
    return bool(find_jump(phrase.text)) or all(is_direction(word.text) for word in phrase.words)


def _is_centred(page: WorkingPage, phrase: Phrase) -> bool:
    left, right = min(row.box.left for row in page.rows), max(row.box.right for row in page.rows)
    middles = (page.width / 2, (left + right) / 2)
    return any(abs(phrase.box.x - middle) < MAX_OFF_CENTRE for middle in middles)


def find_movement(before: System, system: System) -> None:
    """Start a movement where one has ended and the metre is stated again. An indent alone may be a coda's."""
    last, first = before.bars[-1], system.bars[0]
    states_metre = any(x < first.right for row in system.rows for x, _ in row.metres)
    is_announced = any(x >= last.right for row in before.rows for x, _ in row.metres)
    if not (last.barline == "final" or last.repeat_end) or not states_metre or is_announced:
        return
    page = system.page
    top = before.box.bottom + 3 if before.page is page else 0
    over = phrases_of([word for word in page.words if top < word.box.y < system.box.top - 2])
    titles = [phrase for phrase in over if _is_centred(page, phrase)]
    system.starts_movement = last.barline == "final" or bool(titles)
    if titles:
        title = max(titles, key=lambda phrase: phrase.main.size)
        system.heading = title.text[:MAX_CREDIT_LENGTH]
        page.use(title.words)
