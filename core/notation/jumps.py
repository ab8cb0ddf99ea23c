"""The words and signs that change the order of playing."""

import re

SIGNS = ("segno", "coda")
JUMPS = ("Fine", "To Coda", "D.C.", "D.C. al Fine", "D.C. al Coda", "D.S.", "D.S. al Fine", "D.S. al Coda")


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower()).replace("dacapo", "dc").replace("dalsegno", "ds")


_BY_LETTERS = {_letters(jump): jump for jump in JUMPS}


def find_jump(text: str) -> str | None:
    """The jump that `text` names, however it is abbreviated."""
    return _BY_LETTERS.get(_letters(text))


def volta_numbers(text: str) -> list[int]:
    runs = [
        [int(number) for number in re.findall(r"\d{1,2}", item)] for item in re.split(r"(?<![-–]) +(?![-–])|,", text)
    ]
    return sorted({number for run in runs if run for number in range(min(run), max(run) + 1) if number})
