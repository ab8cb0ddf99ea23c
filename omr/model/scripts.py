"""What the reader needs to know of scripts other than Latin."""

import unicodedata

# Letters that look alike in two scripts.
_LATIN_TWINS = {
    "CYRILLIC": ("aceopxyiABCEHKMOPTXI", "асеорхуіАВСЕНКМОРТХІ"),
    "GREEK": ("ovABEHIKMNOPTXYZ", "ονΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
}
_ALIKE_IN_BOTH_CASES = "cosuvwxzвгжзиклмнопстхцчшщъыьэюяικοτχ"


def in_one_script(word: str) -> str:
    """A word that was read from its shapes, with each letter that two scripts share in the script of the others."""
    for script, (latin, twins) in _LATIN_TWINS.items():
        telling = [unicodedata.name(letter, "") for letter in word if letter.isalpha() and letter not in latin + twins]
        if any(name.startswith(script) for name in telling):
            return word.translate(str.maketrans(latin, twins))
        if telling:
            word = word.translate(str.maketrans(twins, latin))
    return word


def in_one_case(word: str) -> str:
    """A word that was read from its shapes, with each letter whose two cases look alike in the case of the others."""
    telling = [letter for letter in word[1:] if letter.isalpha() and letter.lower() not in _ALIKE_IN_BOTH_CASES]
    if telling and all(map(str.islower, telling)):
        return word[0] + "".join(each.lower() if len(each.lower()) == 1 else each for each in word[1:])
    if telling and all(map(str.isupper, telling)):
        return "".join(each.upper() if each in _ALIKE_IN_BOTH_CASES else each for each in word)
    return word


def is_wide(text: str) -> bool:
    """Whether it is in a script with a character to a syllable and no spaces: Chinese, Japanese or Korean."""
    return not text.isascii() and any(unicodedata.east_asian_width(letter) == "W" for letter in text)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
