"""The text around the music: running heads, page numbers, the copyright notice, footnotes and poems."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from scorewright.core.instruments.matching import match_name
from scorewright.core.notation.jumps import find_jump
from scorewright.core.score.model import MAX_COLUMN_CHARACTERS
from scorewright.omr.assemble.common.model import System, WorkingPage
from scorewright.omr.assemble.common.phrases import Phrase, lines_of
from scorewright.omr.assemble.words.credits import MAX_CREDIT_LENGTH, MIN_TITLE_SIZE
from scorewright.omr.assemble.words.texts import MAX_TEXT_DISTANCE
from scorewright.omr.model.grouping import split_runs
from scorewright.omr.model.performance_words import NOTICE, is_direction
from scorewright.omr.model.symbols import Box, union

# From the staff to a running head, to text that says that it is no direction, and to a sentence that does not.
MIN_HEAD_DISTANCE, MIN_NOTE_DISTANCE, MIN_SENTENCE_DISTANCE = 3.0, 1.5, 5.0
# In ems: from line to line within a paragraph, and from one stanza to the next.
MAX_LINE_PITCH, MAX_STANZA_PITCH = 1.7, 3.5
# The share of the page's height that its footer lies in, and the most lines that a notice has.
FOOTER_SHARE, MAX_NOTICE_LINES = 0.07, 5
MIN_ECHOED_LETTERS, MIN_PARAGRAPH_WORDS = 4, 10
_PAGE_NUMBER = re.compile(r"\W*((pp?|pg|p[aá]g\w*|seite|s)\W*)?\d+(\W*(of|v[ao]n|de|di|sur|/)\W*\d+)?\W*", re.I)
_FOOTNOTE_SIGN = re.compile(r"[*†‡¹²³]|\(\*+\)|N\.?B\b|\(?\d\)? [A-Z]\w* \w+ \w")
# What says where the music is from: an address, a year, or a label such as "Text: ".
_SOURCE = re.compile(r"www\.|https?:|\.(com|org|net)\b|\b(1[4-9]|20)\d\d\b|^\w+: ")
_PROGRAM = re.compile(r"Music engraving by LilyPond")

Paragraph = list[Phrase]


def take_first_head(pages: Sequence[WorkingPage]) -> list[Phrase]:
    """Remove a running head from over the title, before the credits are read. A part's name may repeat too."""
    page, line = pages[0], _top_line(pages[0])
    later = {_letters(phrase) for other in pages[1:] for phrase in _top_line(other)}
    is_numbered = any(_PAGE_NUMBER.fullmatch(phrase.text) for phrase in line)
    over_music = [word for word in page.words if word.box.y < page.rows[0].box.top]
    heads = [
        phrase
        for phrase in line
        if (is_numbered or _letters(phrase) in later) and _letters(phrase) and not match_name(phrase.text)
        if any(word.size > 1.15 * phrase.main.size and word.box.top > phrase.box.bottom for word in over_music)
    ]
    page.use(word for phrase in heads for word in phrase.words)
    return heads


def take_running_heads(pages: Sequence[WorkingPage], credits: dict[str, str], first_head: list[Phrase]) -> None:
    """Remove the heads of later pages: those that repeat, echo a credit or stand in line with the page's number."""
    said = [_letters(line) for text in credits.values() for line in text.splitlines()]
    lines = {page: _top_line(page) for page in pages[1:]}
    counts = Counter(letters for line in (first_head, *lines.values()) for letters in set(map(_letters, line)))

    def is_echo(phrase: Phrase) -> bool:
        return any(_is_much_of(text, _letters(phrase)) or _is_much_of(_letters(phrase), text) for text in said)

    heads = [(pages[0], phrase) for phrase in first_head]
    for page, line in lines.items():
        numbers = [phrase for phrase in line if _PAGE_NUMBER.fullmatch(phrase.text)]
        for phrase in (phrase for phrase in line if _letters(phrase)):
            is_repeated = counts[_letters(phrase)] > 1 and phrase.main.size < MIN_TITLE_SIZE
            is_high = page.rows[0].box.top - phrase.box.y > MIN_SENTENCE_DISTANCE
            is_by_number = is_high and any(phrase.main.size < 1.3 * number.main.size for number in numbers)
            if phrase in numbers or is_repeated or is_by_number or is_echo(phrase):
                heads.append((page, phrase))
                page.use(phrase.words)
    news = [(page, p) for page, p in heads if not is_echo(p) and not _PAGE_NUMBER.fullmatch(p.text)]
    for page, phrase in {_letters(phrase): (page, phrase) for page, phrase in reversed(news)}.values():
        page.remark(phrase.box, f"the running head “{phrase.text}” is left out", kind="words", severity="note")


def _is_much_of(letters: str, longer: str) -> bool:
    return len(letters) >= MIN_ECHOED_LETTERS and letters in longer


def _top_line(page: WorkingPage) -> list[Phrase]:
    phrases = lines_of([word for word in page.words if word.baseline < page.rows[0].box.top - MIN_HEAD_DISTANCE])
    top = min((phrase.main.baseline for phrase in phrases), default=0)
    return [p for p in phrases if p.main.baseline < top + 1 and not _is_direction(p) and "=" not in p.text]


def _letters(words: Phrase | str) -> str:
    return "".join(filter(str.isalpha, words if isinstance(words, str) else words.text)).casefold()


def _is_direction(phrase: Phrase) -> bool:
    return bool(find_jump(phrase.text)) or 2 * sum(is_direction(w.text) for w in phrase.words) > len(phrase.words)


def read_text_below(pages: Sequence[WorkingPage]) -> str:
    """Keep poems and footnotes under their systems, and return the copyright notice. A footer is kept once."""
    rights: list[str] = []
    seen: set[str] = set()
    footers = _repeated_footers(pages)
    for page in pages:
        for system, following in pairwise([*page.systems, None]):
            assert system
            kept = []
            for paragraph in _paragraphs_under(system, following, footers):
                page.use(word for phrase in paragraph for word in phrase.words)
                lines = (phrase.text for phrase in paragraph)
                text = "\n".join(line for line in lines if not (_PAGE_NUMBER.fullmatch(line) or _PROGRAM.match(line)))
                foot = max((1 - FOOTER_SHARE) * page.height, system.box.bottom + MIN_SENTENCE_DISTANCE)
                is_footer = _box(paragraph).bottom > foot or _letters(text) in footers
                is_notice = len(paragraph) <= MAX_NOTICE_LINES and bool(NOTICE.search(text))
                if not text or ((is_footer or is_notice) and _letters(text) in seen):
                    continue
                seen.add(_letters(text))
                if is_notice or (
                    is_footer and page is pages[0] and len(paragraph) < 3 and not _FOOTNOTE_SIGN.match(text)
                ):
                    rights.append(text)
                else:
                    kept.append(paragraph)
            system.text_below = _columns(kept)
    return "\n".join(rights)[: 2 * MAX_CREDIT_LENGTH]


def _repeated_footers(pages: Sequence[WorkingPage]) -> set[str]:
    """The letters of the words that stand in one place under the music of several pages, however close."""
    counts = Counter(
        (_letters(phrase), round(phrase.box.x), round(phrase.main.baseline))
        for page in pages
        if len(pages) > 1
        for phrase in lines_of([word for word in page.words if word.box.top > page.systems[-1].box.bottom])
    )
    return {letters for (letters, _, _), count in counts.items() if count > 1 and len(letters) >= MIN_ECHOED_LETTERS}


def _paragraphs_under(system: System, following: System | None, footers: set[str]) -> list[Paragraph]:
    page, bottom = system.page, system.box.bottom
    if following is None:
        end = page.height
    else:
        end = following.heading_top if following.heading else following.box.top - MAX_TEXT_DISTANCE
    is_last = following is None or following.starts_movement
    words = [word for word in page.words if bottom + MIN_NOTE_DISTANCE < word.box.top and word.baseline < end]
    paragraphs = _paragraphs([phrase for phrase in lines_of(words) if not _is_direction(phrase)])
    if following and not is_last:
        # A few words between two systems are a heading or a direction for the second.
        paragraphs = [each for each in paragraphs if sum(len(p.words) for p in each) >= MIN_PARAGRAPH_WORDS]
    found = [each for each in paragraphs if _is_page_text(each, each[0].box.y - bottom, is_last)]
    found += [each for each in paragraphs if not following and _letters(each[0]) in footers]
    # Their headings and the numbers of their stanzas.
    return [each for each in paragraphs if each in found or any(_leads_to(each, other) for other in found)]


def _paragraphs(phrases: list[Phrase]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for phrase in phrases:
        # A notice may stand close under a footnote, and a footnote under a notice.
        is_new = bool(_FOOTNOTE_SIGN.match(phrase.text))
        open_ones = (p for p in paragraphs if not (_FOOTNOTE_SIGN.match(p[0].text) and NOTICE.search(phrase.text)))
        paragraph = next((each for each in open_ones if _follows(each[-1], phrase, MAX_LINE_PITCH)), None)
        if paragraph and not is_new:
            paragraph.append(phrase)
        else:
            paragraphs.append([phrase])
    return paragraphs


def _follows(line: Phrase, following: Phrase, pitch: float) -> bool:
    overlaps = following.box.left < line.box.right + 1 and line.box.left < following.box.right
    return overlaps and 0 < following.main.baseline - line.main.baseline < pitch * line.main.size


def _leads_to(heading: Paragraph, paragraph: Paragraph) -> bool:
    is_heading = bool(re.search(r"[^\W\d]|\d\.", heading[-1].text))
    return is_heading and len(paragraph) > 2 and _follows(heading[-1], paragraph[0], MAX_STANZA_PITCH)


def _is_page_text(paragraph: Paragraph, distance: float, is_last: bool) -> bool:
    text = " ".join(phrase.text for phrase in paragraph)
    if not re.search(r"[^\W\d_]{3}|[^\W\d_]{2} \d{4}", text):
        return False
    if distance > MAX_TEXT_DISTANCE or NOTICE.search(text):
        return True
    words = len(text.split())
    is_long = len(paragraph) > 1 and words >= MIN_PARAGRAPH_WORDS
    is_prose = words >= 3 * len(paragraph) and (is_long or distance > MIN_SENTENCE_DISTANCE)
    return is_last and (is_prose or bool(_FOOTNOTE_SIGN.match(text) or _SOURCE.search(text)))


def _columns(paragraphs: list[Paragraph]) -> list[str]:
    def is_in(column: list[Paragraph], paragraph: Paragraph) -> bool:
        return _box(paragraph).left < median(phrase.box.right for each in column for phrase in each)

    columns = split_runs(sorted(paragraphs, key=lambda each: _box(each).left), is_in)
    ordered = (sorted(column, key=lambda each: _box(each).top) for column in columns)
    texts = ("\n\n".join("\n".join(phrase.text for phrase in each) for each in column) for column in ordered)
    return [text[:MAX_COLUMN_CHARACTERS] for text in texts]


def _box(paragraph: Paragraph) -> Box:
    return union(phrase.box for phrase in paragraph)
