import random
from math import exp

from scorewright.omr.assemble.common.model import PrintedBar, Row, System
from scorewright.omr.assemble.doubts.suspects import Suspect
from scorewright.omr.model.symbols import Box
from training.doubts.examples import Example
from training.doubts.fit import fit


def test_the_weights_that_made_the_faults_are_found_from_the_bars_alone():
    dice, box = random.Random(1), Box(0, 0, 1, 1)
    row = Row(box, 5, 1)
    system, example = System(None, [row]), Example("made up", 1, {}, {})
    for _ in range(2000):
        cell = PrintedBar(system, 0, 1), row
        heads = [{"weak": dice.random() < 0.1, "idle": dice.random()} for _ in range(4)]
        is_wrong = any(dice.random() < 1 / (1 + exp(4 - 3 * head["weak"])) for head in heads)
        example.suspects[cell] = [Suspect("head", *cell, box, head) for head in heads]
        example.faults[cell] = {"heads"} if is_wrong else set()
    weights = fit([example])["head"]
    assert abs(weights["bias"] + 4) < 0.4
    assert abs(weights["weak"] - 3) < 0.4
    assert weights["idle"] < 0.5
