"""What a page says of a tablature's tuning: letters beside its lines, the tuning's name, and a capo."""

import re

from scorewright.core.notation.capo import capo_in
from scorewright.omr.assemble.common.model import Row, Tuning, WorkingPage
from scorewright.omr.assemble.common.phrases import phrases_of

MAX_LETTER_DISTANCE, MAX_LINE_MISS = 4.5, 0.4
_NOTE = "[A-G][#b♯♭]?"
# From the lowest line of a guitar's tablature.
_NAMED = {
    r"double drop(ped)?[ -]d": "D A D G B D",
    r"drop(ped)?[ -]c[#♯]": "C# G# C# F# A# D#",
    r"drop(ped)?[ -]c": "C G C F A D",
    r"drop(ped)?[ -]b": "B F# B E G# C#",
    r"open d(?! ?m)": "D A D F# A D",
    r"open g(?! ?m)": "D G D G B D",
    r"open e(?! ?m)": "E B E G# B E",
    r"open c(?! ?m)": "C G C G C E",
}
_DROP_D = re.compile(r"\bdrop(ped)?[ -]d(?![\w♭])", re.IGNORECASE)
_ONE_STRING = re.compile(rf"(?:([①-⑦])|\b([1-7])(?:st|nd|rd|th)?(?: string)?)\)? ?(?:=|to|in) ?({_NOTE})(?!\w)")
_HALF_STEP_DOWN = re.compile(
    r"(half|1/2|½)[ -](a )?step down|down (a |one )?(half|1/2|½)|\be[b♭] (standard|tuning)", re.I
)
_WHOLE_STEP_DOWN = re.compile(
    r"(whole|full|one|\b1)[ -]step down|down (a|one|1) (whole |full )?step|\bd standard", re.I
)


def read_tunings(page: WorkingPage) -> None:
    """Runs before the margin's names are read. The letters are taken off the page, and the words stay as text."""
    rows = [row for row in page.rows if row.is_tablature]
    for row in rows:
        row.tuning = Tuning(_letters_beside(page, row))
    for phrase in phrases_of(page.words) if rows else ():
        first = page.systems[0]
        below = [row for row in rows if row.box.bottom > phrase.box.y] or rows[-1:]
        # A heading speaks for every tablature, and words at a staff for that staff.
        is_heading = phrase.box.y < first.box.top - 2 * MAX_LETTER_DISTANCE
        for row in [row for row in below if row.system is below[0].system] if is_heading else below[:1]:
            said = _tuning_in(phrase.text, row.lines)
            row.tuning = Tuning(
                said.notes | row.tuning.notes, row.tuning.lowered or said.lowered, row.tuning.capo or said.capo
            )


def _letters_beside(page: WorkingPage, row: Row) -> dict[int, str]:
    letters = {}
    for word in page.words:
        line = (word.box.y - row.box.top) / row.space
        is_beside = -1 < row.box.left - word.box.right < MAX_LETTER_DISTANCE and abs(line - round(line)) < MAX_LINE_MISS
        if is_beside and 0 <= round(line) < row.lines and re.fullmatch(rf"{_NOTE}\d?\|?", word.text.capitalize()):
            letters[round(line) + 1] = word
    if len(letters) < row.lines:
        return {}
    page.use(letters.values())
    return {string: word.text.capitalize().rstrip("0123456789|") for string, word in letters.items()}


def _tuning_in(text: str, strings: int) -> Tuning:
    notes = {}
    for circled, figure, note in _ONE_STRING.findall(text):
        notes[int(figure) if figure else ord(circled) - ord("①") + 1] = note
    named = (each for name, each in _NAMED.items() if strings == 6 and re.search(rf"\b{name}(?!\w)", text, re.I))
    # Letters with spaces between them are chord symbols, unless the words say otherwise.
    gap = "[ ,-]*" if re.search("tun|stimm|accord|afina", text, re.IGNORECASE) else "-?"
    spelt = re.search(rf"(?<![\w#♯♭-])(?:{_NOTE}{gap}){{{strings}}}(?![\w#♯♭])", text)
    if all_strings := spelt[0] if spelt else next(named, ""):
        notes = dict(enumerate(reversed(re.findall(_NOTE, all_strings)), 1))
    elif _DROP_D.search(text):
        notes[strings] = "D"
    lowered = 1 if _HALF_STEP_DOWN.search(text) else 2 if _WHOLE_STEP_DOWN.search(text) else 0
    return Tuning(notes, lowered, capo_in(text))
