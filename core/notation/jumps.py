"""The words and signs that change the order of playing."""

import re

SIGNS = ("segno", "coda")
JUMPS = ("Fine", "To Coda", "D.C.", "D.C. al Fine", "D.C. al Coda", "D.S.", "D.S. al Fine", "D.S. al Coda")

_NUMBERS = {
    2: "two twice zwei deux due dos duas twee",
    3: "three thrice drei trois tre tres três drie",
    4: "four vier quatre quattro cuatro quatro",
    5: "five fünf cinq cinque cinco vijf",
    6: "six sechs sei seis zes",
    7: "seven",
    8: "eight acht huit otto ocho oito",
}
_NUMBER_OF = {word: number for number, words in _NUMBERS.items() for word in words.split()}
_REPEAT_COUNT = re.compile(
    r"(?:(?:play|repeat|rpt|rep|vamp|sing|jouer|répéter|ripeti|ripetere|repetir|tocar|spiele)\.?:? ?\(?)?"
    rf"(?:[x×] ?(?P<after>\d\d?)|(?P<word>twice|thrice)|(?P<before>\d\d?|{'|'.join(_NUMBER_OF)})(?P<more> more)?[ -]?"
    r"(?:[x×](?:['’]?s)?|times?|mal|fois|volte|veces|vezes|keer))(?: total| in all| through| spielen)?"
)


def _letters(text: str) -> str:
    letters = re.sub(r"[^a-z]", "", text.lower())
    return re.sub("d(al)?segno", "ds", letters).replace("dacapo", "dc").replace("allacoda", "alcoda")


_BY_LETTERS = {_letters(jump): jump for jump in JUMPS} | {"alcoda": "To Coda"}


def find_jump(text: str) -> str | None:
    """The jump that `text` names, however it is abbreviated."""
    return _BY_LETTERS.get(_letters(text))


def volta_numbers(text: str) -> list[int]:
    """The passes that an ending's label names: "1, 2.", "1.3." or "1.-3."."""
    runs = re.findall(r"(\d{1,2})(?:\D{0,3}?(?:[-–—]|to|bis) ?(\d{1,2}))?", text)
    ends = [sorted((int(first), int(last or first))) for first, last in runs]
    return sorted({number for first, last in ends for number in range(first, last + 1) if number})


def repeat_count(text: str) -> int | None:
    """How often a passage is played, if that is all that `text` says: "x4", "(4x)", "Play 3 times"."""
    if not (found := _REPEAT_COUNT.fullmatch(text.lower().strip("()[] .:!"))):
        return None
    figure = found["after"] or found["before"] or found["word"]
    count = int(figure) if figure.isdecimal() else _NUMBER_OF[figure]
    return count + bool(found["more"]) if count + bool(found["more"]) > 1 else None
