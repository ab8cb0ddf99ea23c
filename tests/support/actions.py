"""Small MuseScore files, and actions carried out on them."""

import shutil

from support.plans import compiled
from support.programs import real_musescore

from scorewright.core.language.printer import format_staff_bar
from scorewright.core.rules.spans import unlabel_slurs
from scorewright.editor.actions.run import run_on_file
from scorewright.editor.actions.table import check_action
from scorewright.editor.edits.gate import claim
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.outputs.building.build import build_mscz

BAR = 1920


def built(document, path, tags=None):
    result = compiled(document)
    assert result.errors == []
    build_mscz(result.score, claim(path), real_musescore(), tags)
    return path


def copied(path, folder):
    return shutil.copy(path, folder / path.name)


def fraction(text):
    numerator, denominator = map(int, text.split("/"))
    return {"numerator": numerator, "denominator": denominator}


def step(action, **params):
    """A duration or ratio may be written "3/8"."""
    return {
        "action": action,
        "params": {k: fraction(v) if k in ("duration", "ratio") else v for k, v in params.items()},
    }


def note(pitch, duration="1/4", **params):
    return step("addNote", pitch=pitch, duration=duration, **params)


def act(path, *steps):
    return run_on_file(path, [check_action(each["action"], each["params"]) for each in steps]).results


def bars(path, first, last=None, staff=0):
    """In the plan's language, with every pitch spelt in full: voices are parted by ; and bars by |."""
    score = read_mscz(path)
    for part in score.parts:
        unlabel_slurs(score, part)
    chosen = score.bars[first - 1 : last or first]
    return " | ".join("; ".join(format_staff_bar(bar.staves[staff], bar, lambda note: note.name)) for bar in chosen)
