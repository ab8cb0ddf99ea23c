"""Scores that MuseScore made, and what MuseScore makes of them once they are edited."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from lxml import etree
from support.programs import real_musescore
from support.webmscore import open_in_musescore_4

from scorewright.core.process import run_program

_SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_SIGNS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}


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
    finished = run_program(command, timeout=900, environment={"QT_QPA_PLATFORM": "offscreen"})
    assert finished.exit_code == 0, finished.stderr[-2000:]
    return finished.stderr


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
    start, divisions, shift = Fraction(0), 1, 0
    for measure in part.iterfind("measure"):
        now = onset = end = start
        for item in measure:
            divisions = int(item.findtext("divisions") or divisions)
            if (change := item.find("transpose")) is not None:
                shift = int(change.findtext("chromatic")) + 12 * int(change.findtext("octave-change") or 0)
            length = Fraction(int(item.findtext("duration") or 0), divisions) * (item.tag != "figured-bass")
            if item.find("chord") is None:
                onset, now = now, now + (-length if item.tag == "backup" else length)
                end = max(end, now)
            if (pitch := item.find("pitch")) is None:
                continue
            step, alter, octave = pitch.findtext("step"), int(pitch.findtext("alter") or 0), pitch.findtext("octave")
            number = 12 * (int(octave) + 1) + _SEMITONES[step] + alter + shift
            ties = {tie.get("type") for tie in item.iterfind("tie")}
            waiting = held.get((number, onset)) if "stop" in ties else None
            index = waiting.pop(0) if waiting else len(sounds)
            if index == len(sounds):
                sounds.append(Sound(onset, length, number, f"{step}{_SIGNS[alter]}{octave}"))
            else:
                sounds[index] = sounds[index]._replace(length=sounds[index].length + length)
            if "start" in ties:
                held.setdefault((number, onset + length), []).append(index)
        start = end
    return sounds
