"""Scores that MuseScore made, and what MuseScore makes of them once they are edited."""

import json
import shutil
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from support import plans
from support.programs import real_musescore, unavailable
from support.webmscore import open_in_musescore_4

from scorewright.core.process import run_program
from scorewright.editor.musescore.program import headless_environment

_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_SIGNS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}

_INSTALLED = Path("/usr/share")

# A pickup, a repeat with endings, a change of key, a triplet, two voices, and ties, slurs and a hairpin over barlines.
TRIO = {
    "title": "Trio",
    "parts": [
        {"id": "fl", "name": "Flute", "short_name": "Fl."},
        {"id": "cl", "name": "Clarinet", "instrument": "clarinet in Bb"},
        {"id": "p", "name": "Piano"},
    ],
    "bars": [
        {
            "bar": 1,
            "time": "4/4",
            "length": "pickup",
            "key": {"*": 1, "cl": 3},
            "tempo": "Andante 4=80",
            "fl": "D5/4",
            "cl": "E4/4",
        },
        {"bar": 2, "repeat": "start", "fl": "(G5/2!chord:G B5/2~", "cl": "A4/1!<", "p.1": ["B4/2 D5", "G4/1"]},
        {"bar": 3, "fl": "B5/4!chord:D7/F# A5 F5 C#5)", "cl": "B4/2 G4!end", "p.2": "[D3 A3]/1"},
        {"bar": 4, "volta": "1", "repeat": "end", "fl": "3:2{G5/4 A5 B5} G5/2", "p.2": "G2/1"},
        {"bar": 5, "volta": "2", "barline": "double", "fl": "G5/1", "p.2": "G2/2 !clef:treble G4"},
        {"bar": 6, "key": {"*": -2, "cl": 0}, "tempo": "4=120", "fl": "B5/1!chord:Bb", "cl": "C5/1", "p.2": "B4/1"},
        {"bar": 7, "fl": "F5/2 E5", "cl": "G4/1"},
        {"bar": 8, "barline": "final", "fl": "D5/1", "cl": "E4/1", "p.2": "F4/1"},
    ],
}


class Sound(NamedTuple):
    """Tied notes are one sound. Times are in quarters from the start."""

    onset: Fraction
    length: Fraction
    pitch: int
    # As written.
    name: str


@dataclass
class Opened:
    """A score as MuseScore exports it."""

    musicxml: etree._Element

    @property
    def names(self):
        return [name.text for name in self.musicxml.iter("part-name")]

    @property
    def bar_count(self):
        return len(self.musicxml.findall("part[1]/measure"))

    def by_bar(self, path, part=1):
        """Bar -> the texts that an XPath finds in it."""
        bars = enumerate(self.musicxml.findall(f"part[{part}]/measure"), 1)
        texts = {n: [item if isinstance(item, str) else item.text for item in bar.xpath(path)] for n, bar in bars}
        return {number: " ".join(found) for number, found in texts.items() if found}

    def sounds(self, part=1):
        return sorted(_sounds(self.musicxml.findall("part")[part - 1]))

    def heard(self):
        """Every part's sounds, without their spelling."""
        return [[sound[:3] for sound in self.sounds(n + 1)] for n in range(len(self.musicxml.findall("part")))]


def run_musescore(jobs, folder):
    job = folder / "job.json"
    job.write_text(json.dumps([{"in": str(source), "out": list(map(str, outs))} for source, outs in jobs]))
    command = [*real_musescore().command, "-j", job]
    finished = run_program(command, timeout=900, environment=headless_environment())
    assert finished.exit_code == 0, finished.stderr[-2000:]
    return finished.stderr


def made_by_musescore(folder, document=TRIO):
    """Imported by MuseScore, with none of what `build` adds."""
    source, score = folder / "source.musicxml", folder / "source.mscz"
    source.write_bytes(etree.tostring(plans.musicxml(document)))
    run_musescore([(source, [score])], folder)
    return score


def shipped_with_musescore(name, folder):
    """A copy of one of MuseScore 3's demos or templates."""
    found = sorted(_INSTALLED.glob(f"mscore*/**/{name}"))
    if not found:
        unavailable(f"MuseScore 3's {name} is not under {_INSTALLED}")
    return Path(shutil.copyfile(found[0], folder / name))


def open_in_3(*paths):
    """Fails if MuseScore calls one of them corrupt."""
    outs = [(path, [path.with_suffix(".mlog"), path.with_suffix(".musicxml")]) for path in paths]
    run_musescore(outs, paths[0].parent)
    for path, (log, _) in outs:
        assert json.loads(log.read_text()) == {"result": 0}, f"{path.name}: {log.read_text()}"
    return [Opened(etree.parse(path.with_suffix(".musicxml")).getroot()) for path in paths]


def open_in_4(path):
    return Opened(etree.parse(open_in_musescore_4(path).musicxml).getroot())


def _sounds(part):
    sounds, held = [], {}
    for sound, ties in sorted(_notes(part)):
        waiting = held.get((sound.pitch, sound.onset)) if "stop" in ties else None
        index = waiting.pop(0) if waiting else len(sounds)
        if index == len(sounds):
            sounds.append(sound)
        else:
            sounds[index] = sounds[index]._replace(length=sounds[index].length + sound.length)
        if "start" in ties:
            held.setdefault((sound.pitch, sound.onset + sound.length), []).append(index)
    return sounds


def _notes(part):
    start, divisions, shift = Fraction(0), 1, 0
    for measure in part.iterfind("measure"):
        now = onset = end = start
        for item in measure.iterchildren("attributes", "note", "backup", "forward"):
            divisions = int(item.findtext("divisions") or divisions)
            if (change := item.find("transpose")) is not None:
                shift = int(change.findtext("chromatic")) + 12 * int(change.findtext("octave-change") or 0)
            length = Fraction(int(item.findtext("duration") or 0), divisions)
            if item.find("chord") is None:
                onset, now = now, now + (-length if item.tag == "backup" else length)
                end = max(end, now)
            if (pitch := item.find("pitch")) is not None:
                step, alter, octave = (pitch.findtext(tag, "0") for tag in ("step", "alter", "octave"))
                number = 12 * (int(octave) + 1) + _SEMITONES[step] + int(alter) + shift
                yield Sound(onset, length, number, f"{step}{_SIGNS[int(alter)]}{octave}"), item.xpath("tie/@type")
        start = end
