"""What the reader needs to know of scripts other than Latin."""

import unicodedata


def is_wide(text: str) -> bool:
    """Whether it is in a script with a character to a syllable and no spaces: Chinese, Japanese or Korean."""
    return not text.isascii() and any(unicodedata.east_asian_width(letter) == "W" for letter in text)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
