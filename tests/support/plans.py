"""Small plans, and what comes of them, read with none of our own importer."""

import json
from fractions import Fraction

from lxml import etree

from scorewright.core.musicxml.write import write_musicxml
from scorewright.core.plan.compile import compile_plan
from scorewright.core.plan.store import plan_from_document

FLUTE = [{"id": "s", "instrument": "flute"}]
PIANO = [{"id": "p", "instrument": "piano"}]
ONE_STAFF = [{"id": "s", "instrument": "piano", "clefs": ["treble"]}]


def plan(*bars, parts=ONE_STAFF, time="4/4", **header):
    """A bar is its fields, or just the text of the staff "s"."""
    entries = [{"bar": n, **(bar if isinstance(bar, dict) else {"s": bar})} for n, bar in enumerate(bars, 1)]
    if entries:
        entries[0].setdefault("time", time)
    return {"parts": parts, "bars": entries, **header}


def compiled(document, source=None):
    parsed, problems = plan_from_document(document, "plan")
    result = compile_plan(parsed, source)
    result.problems[:0] = problems
    return result


def problems(document):
    return [str(problem) for problem in compiled(document).problems]


def musicxml(document):
    result = compiled(document)
    assert result.errors == []
    return etree.fromstring(write_musicxml(result.score).encode())


def saved(folder, document, name="plan.json"):
    (folder / name).write_text(json.dumps(document))
    return folder / name


def notes(root):
    """(part, bar, onset in quarters, pitch, length in quarters) of each note, sorted."""
    found = []
    for part_number, part in enumerate(root.findall("part"), 1):
        divisions = 1
        for bar, measure in enumerate(part.findall("measure"), 1):
            now = onset = Fraction(0)
            for element in measure:
                divisions = int(element.findtext("divisions") or divisions)
                length = Fraction(int(element.findtext("duration") or 0), divisions)
                if element.tag in ("backup", "forward"):
                    now += length if element.tag == "forward" else -length
                elif element.tag == "note":
                    if element.find("chord") is None:
                        onset, now = now, now + length
                    if element.find("rest") is None:
                        found.append((part_number, bar, onset, pitch(element), length))
    return sorted(found)


def pitch(note):
    alter = float(note.findtext("pitch/alter") or 0)
    sign = "#" * int(alter) + "b" * int(-alter) if alter.is_integer() else f"({alter:+})"
    step, octave = (
        note.findtext(f"pitch/{tag}") or note.findtext(f"unpitched/display-{tag}") for tag in ("step", "octave")
    )
    return f"{step}{sign}{octave}"


def pitches(document):
    """In the order written, bars parted by |."""
    bars = musicxml(document).iter("measure")
    return " | ".join(" ".join(pitch(note) for note in bar.iter("note") if note.find("rest") is None) for bar in bars)
