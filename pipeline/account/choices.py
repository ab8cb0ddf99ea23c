"""The next-best readings of the open doubts, each with a name by which it is chosen."""

from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from scorewright.pipeline.account.account import Account


@dataclass
class Choice:
    # The bar, the staff and a letter, such as "12:2a".
    name: str
    # What differs, in words.
    change: str
    # One of the "bars" of a patch or a passage.
    passage: dict[str, Any]


def choices_of(account: Account) -> list[Choice]:
    return [
        Choice(f"{each.bar}:{each.staff}{letter}", reading.change, {"bar": each.bar, each.staff_id: reading.text})
        for each in account.findings
        if each.staff_id
        for letter, reading in zip(ascii_lowercase, each.readings, strict=False)
    ]
