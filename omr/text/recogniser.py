"""The PP-OCR recogniser that the rapidocr package ships, run on one strip of text at a time.

rapidocr's own engine would give only the likeliest of 18,000 characters, and music makes it see Chinese ones.
"""

import string
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorewright.core.errors import MissingProgramError
from scorewright.ingest.arrays import Gray
from scorewright.omr.text.model import MODEL, REMEDY, find_model

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

STRIP_HEIGHT = 48
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýœßąćčďęěłńňőřśšťůűźżž"
LATIN = frozenset(f"{string.ascii_letters}{string.digits}{_ACCENTED}{_ACCENTED.upper()} .,;:!?'’\"“”«»()[]/&=+-_#°♭♯♩♪")
# A strip is in another script if it has so many characters of it that are this sure.
LEAST_FOREIGN, SURE = 4, 0.9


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
    best = chances.argmax(axis=1)
    foreign = {index for index in best[~is_latin[best] & (chances.max(axis=1) > SURE)] if alphabet[index].isalpha()}
    if len(foreign) < LEAST_FOREIGN and not any_script:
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
def _network() -> tuple["InferenceSession", list[str], NDArray[np.bool_]]:
    import onnxruntime

    if not (model := find_model()):
        raise MissingProgramError(f"{MODEL} is missing, so words that are only pictures cannot be read; {REMEDY}")
    options = onnxruntime.SessionOptions()
    # The pages are the parallel unit.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # The first output stands for no character.
    alphabet = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    return session, alphabet, np.array([not letter or letter in LATIN for letter in alphabet])
