"""PaddleOCR's PP-OCRv6 recogniser, run on one strip of text at a time."""

import string
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scorewright.core.errors import MissingProgramError
from scorewright.ingest.arrays import Gray, Mask
from scorewright.omr.text.model import MODEL, REMEDY, find_model

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

STRIP_HEIGHT = 48
_SIGNS = f"{string.digits} .,;:!?'’\"“”«»()[]/&=+-_#°♭♯♩♪"
# Stray notation is read as Chinese characters, so a strip is taken for Latin unless it has this many other letters
# that are this sure.
MIN_OTHER_LETTERS, SURE = 2, 0.97
_LIKE_DASHES = {"一", "ー"}
SURE_DOTLESS = 0.8


class Character(NamedTuple):
    text: str
    # In pixels of the strip.
    x: float
    confidence: float


def recognise(strip: Gray, *, any_script: bool = False) -> list[Character]:
    """`strip` is dark on white, and `STRIP_HEIGHT` high. Only a clean strip can be trusted to be in `any_script`."""
    session, alphabet, is_latin = _network()
    pixels = np.broadcast_to(strip.astype(np.float32) / 127.5 - 1, (1, 3, *strip.shape))
    chances = session.run(None, {session.get_inputs()[0].name: np.ascontiguousarray(pixels)})[0][0]
    # A worn r or i looks like the Turkish dotless i, which therefore counts only where it is sure.
    dotless = chances[:, alphabet.index("ı")]
    dotless[dotless < SURE_DOTLESS] = 0
    best = chances.argmax(axis=1)
    others = {alphabet[index] for index in best[~is_latin[best] & (chances.max(axis=1) > SURE)]}
    if sum(map(str.isalpha, others - _LIKE_DASHES)) < MIN_OTHER_LETTERS and not any_script:
        best = np.flatnonzero(is_latin)[chances[:, is_latin].argmax(axis=1)]
    step = strip.shape[1] / len(best)
    characters: list[Character] = []
    for place, index in enumerate(best):
        confidence = float(chances[place, index])
        if index and place and index == best[place - 1]:
            characters[-1] = characters[-1]._replace(confidence=max(confidence, characters[-1].confidence))
        elif index:
            characters.append(Character(alphabet[index], (place + 0.5) * step, confidence))
    return characters


@cache
def _network() -> tuple["InferenceSession", list[str], Mask]:
    import onnxruntime

    if not (model := find_model()):
        raise MissingProgramError(f"{MODEL} is missing, so words that are only pictures cannot be read; {REMEDY}")
    options = onnxruntime.SessionOptions()
    # Pages are already read in parallel.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # The first output stands for no character.
    alphabet = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    is_latin = [each in _SIGNS or unicodedata.name(each[0], "").startswith("LATIN") for each in alphabet]
    return session, alphabet, np.array(is_latin)
