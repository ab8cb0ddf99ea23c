"""Any text given as a plan or a patch earns messages, never a traceback: `python tests/fuzz_plans.py [SECONDS]`.

Needs atheris (the `fuzz` extra). It starts from the guide's examples and runs for SECONDS of processor time, 600 by
default. Each input that fails in a new place is saved in out/fuzz, and then the exit code is 1.
"""

import json
import os
import random
import re
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import atheris
from lxml import etree

with atheris.instrument_imports(include=["scorewright"]):
    from scorewright.core.errors import ScorewrightError
    from scorewright.core.findings import describe
    from scorewright.core.musicxml.write import write_musicxml
    from scorewright.core.plan.compile import compile_plan
    from scorewright.core.plan.echo import echo_pitches
    from scorewright.core.plan.from_score import plan_of
    from scorewright.core.plan.patching import apply_patch
    from scorewright.core.plan.schema import Plan, PlanBar, PlanGroup, PlanPage, PlanPart
    from scorewright.core.plan.store import format_document, plan_from_document
    from scorewright.core.storage.documents import parse_document

ROOT = Path(__file__).parents[1]
OUT = ROOT / "out" / "fuzz"
GUIDE = "\n".join((ROOT / "pipeline" / "skill" / name).read_text("utf-8") for name in ("SKILL.md", "reference.md"))
PLANS = re.findall(r"```json\n(.*?)```", GUIDE, re.DOTALL)
PHRASES = re.findall(r"`([^`\n]+)`", GUIDE)
WORDS = [word for phrase in PHRASES for word in phrase.split()]
KEYS = [key for model in (Plan, PlanBar, PlanGroup, PlanPage, PlanPart) for key in model.model_fields]
KEYS += ["insert", "delete", "before", "count", "*"]
ODD_VALUES = [None, True, 0, -1, 1, 2, 3, 7, 129, 1.5, 1e308, 10**30, "", " ", "\0", "\ud800", "²", "٣", "9" * 5000]
MAX_BYTES = 8000
# A plan of 10,000 empty bars is sound, and would take the time of a thousand small ones.
MAX_BARS_WRITTEN = 60


def exercise(data: bytes) -> None:
    """As `validate`, `build --allow-issues`, `inspect --echo` and `patch` would."""
    with suppress(ScorewrightError):
        compile_and_write(parse_document(data, "plan"))
    with suppress(ScorewrightError):
        patched = apply_patch(json.loads(PLANS[0]), parse_document(data, "patch"), "plan")
        format_document(patched.document)
        compiled = compile_plan(plan_from_document(patched.document, "plan")[0], focus=patched.bars)
        echo_pitches(compiled.score, patched.bars)


def compile_and_write(document: dict[str, Any]) -> None:
    plan, problems = plan_from_document(document, "plan")
    compiled = compile_plan(plan)
    describe([*problems, *compiled.problems])
    if 0 < len(compiled.score.bars) <= MAX_BARS_WRITTEN and all(error.bar for error in compiled.errors):
        etree.fromstring(write_musicxml(compiled.score).encode())
        plan_of(compiled.score)


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly within the JSON, as changed bytes would seldom get past its parser."""
    dice = random.Random(seed)
    with suppress(ValueError, IndexError, RecursionError):
        document = json.loads(data)
        if dice.random() > 0.02:
            for _ in range(dice.randint(1, 3)):
                change(dice, *dice.choice(list(places(document))))
            if len(changed := json.dumps(document).encode()) <= max_size:
                return changed
    return atheris.Mutate(data, max_size)


def places(node: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def change(dice: random.Random, parent: Any, key: Any) -> None:
    roll = dice.random()
    if isinstance(parent[key], str) and roll < 0.7:
        parent[key] = changed_text(dice, parent[key])
    elif roll < 0.75:
        del parent[key]
    elif roll < 0.85:
        parent[key] = any_value(dice, parent[key])
    elif isinstance(parent, dict):
        parent[dice.choice(KEYS)] = any_value(dice, parent[key])
    else:
        parent.insert(key, json.loads(json.dumps(parent[key])))


def changed_text(dice: random.Random, text: str) -> str:
    if dice.random() < 0.25:
        return atheris.Mutate(text.encode(errors="replace"), 200).decode(errors="replace")
    if dice.random() < 0.1:
        return dice.choice(PHRASES)
    edges = [0, *(space.start() for space in re.finditer(" ", text)), len(text)]
    start = dice.choice(edges) if dice.random() < 0.8 else dice.randint(0, len(text))
    end = start if dice.random() < 0.7 else dice.choice([edge for edge in edges if edge >= start])
    word = dice.choice(WORDS)
    return text[:start] + " " * (not word.startswith("!") or dice.random() < 0.2) + word + text[end:]


def any_value(dice: random.Random, old: Any) -> Any:
    value = dice.choice(dice.choice([ODD_VALUES, PHRASES, WORDS, [old], range(1, 9)]))
    value = json.loads(json.dumps(value))
    return dice.choice([value, value, value, [value], [value, value], {dice.choice(KEYS): value}])


class Run:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds
        self.inputs = 0
        self.faults: set[str] = set()

    def __call__(self, data: bytes) -> None:
        self.inputs += 1
        try:
            exercise(data)
        except Exception as error:
            self.record(data, error)
        if time.process_time() > self.deadline:
            print(f"{self.inputs} inputs, {len(self.faults)} faults", flush=True)
            # libFuzzer takes any other way out for a crash.
            os._exit(bool(self.faults))

    def record(self, data: bytes, error: Exception) -> None:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        name = f"{Path(frame.filename).stem}-{frame.lineno}-{type(error).__name__}"
        if name not in self.faults:
            self.faults.add(name)
            (OUT / f"{name}.json").write_bytes(data)
            print(OUT / f"{name}.json", "".join(traceback.format_exception(error, limit=-3)), sep="\n", flush=True)


def main() -> None:
    corpus = OUT / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate([*PLANS, (ROOT / "demos" / "first_score" / "plan.json").read_text("utf-8")]):
        (corpus / f"example-{number}").write_text(text, "utf-8")
    options = [f"-max_len={MAX_BYTES}", "-verbosity=0", "-timeout=120", f"-artifact_prefix={OUT}/", str(corpus)]
    atheris.Setup([sys.argv[0], *options], Run(float(sys.argv[1]) if sys.argv[1:] else 600), custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
