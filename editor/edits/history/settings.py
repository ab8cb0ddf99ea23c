"""All that a MuseScore file says, under names that a person can read, and without what every save rewrites."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from scorewright.core.ranges import name_bars
from scorewright.core.storage.archive import parse_xml
from scorewright.core.storage.documents import parse_document
from scorewright.core.storage.files import digest
from scorewright.editor.mscx.elements.walk import Element, measures_of
from scorewright.editor.mscx.file import load_file

# A name, and the bar if it is about one.
Settings = dict[tuple[str, int], str]

# Identifiers, the state of the window, and the audio set-up of the machine that saved.
_UNSTEADY = {"eid", "LastEID", "linked", "linkedMain", "Synthesizer", "synti", "midiPort", "midiChannel", "open"}
_UNSTEADY |= {"showInvisible", "showUnprintable", "showFrames", "showMargins", "showSoundFlags", "layoutMode"}
_UNSTEADY_PROPERTIES = ("platform", "mscVersion", "creationDate")
# MuseScore 4.0 halves the first on every save.
_UNSTEADY_STYLE = ("measureNumberPosBelow", "defaultsVersion")
_DECIMAL = re.compile(r"-?\d+\.\d{3,}")
_TAG = re.compile(r"<(\w+)")
_MOST_SHOWN = 40


def settings_of(path: Path) -> Settings:
    file = load_file(path)
    found = dict(_of_score(file.root.findall("Score")[0], ""))
    for name, content in file.members.items():
        prefix = f"part {Path(name).stem}: " if name.startswith("Excerpts/") else ""
        if name.endswith(".mss"):
            found.update(_of_style(parse_xml(content, name), prefix))
        elif name.endswith(".mscx") and prefix:
            found.update(_of_score(parse_xml(content, name).findall("Score")[0], prefix))
        elif name == "audiosettings.json":
            found.update(_of_mixer(content))
        elif name.startswith("Pictures/"):
            found[f"picture {digest(content)[:6]}", 0] = "present"
    return found


def describe_settings(before: Settings, after: Settings, with_bars: bool) -> list[str]:
    lines: list[str] = []
    bars: dict[str, set[int]] = {}
    for key in before | after:
        (name, bar), old, new = key, before.get(key, ""), after.get(key, "")
        if old == new or (bar and not with_bars):
            continue
        if bar:
            tags = set(_TAG.findall(" ".join(set(old.split("\n")) ^ set(new.split("\n")))))
            bars.setdefault(f"{name} ({', '.join(sorted(tags)[:4]) or 'order'})", set()).add(bar)
        elif "<" in old + new or max(len(old), len(new)) > _MOST_SHOWN:
            lines.append(f"{name} {'changed' if old and new else 'added' if new else 'removed'}")
        else:
            lines.append(f"{name}: {old or 'default'} -> {new or 'default'}")
    return lines + [f"{name_bars(numbers)}, {name} changed" for name, numbers in bars.items()]


def _of_score(score: Element, prefix: str) -> Iterator[tuple[tuple[str, int], str]]:
    yield from _of_style(score, prefix)
    for tag in score.iterchildren("metaTag"):
        if tag.text and tag.get("name") not in _UNSTEADY_PROPERTIES:
            yield (f"{prefix}property {tag.get('name')}", 0), tag.text
    for number, part in enumerate(score.iterchildren("Part"), 1):
        yield (f"{prefix}instrument, mixer or staff settings of part {number}", 0), _spelt_out(part)
    for number, staff in enumerate(score.iterchildren("Staff"), 1):
        for bar, measure in enumerate(measures_of(staff), 1):
            yield (f"{prefix}staff {number}", bar), _spelt_out(measure)
        for order, frame in enumerate((child for child in staff if child.tag != "Measure"), 1):
            yield (f"{prefix}frame {order}", 0), _spelt_out(frame)
    for locks in score.iterchildren("SystemLocks"):
        bars = {measure.findtext("eid"): bar for bar, measure in enumerate(score.findall("Staff[1]/Measure"), 1)}
        yield (f"{prefix}system locks", 0), str([bars.get(end.text) for lock in locks for end in lock])
    for linked in score.iterchildren("Score"):
        yield from _of_score(linked, f"part {linked.findtext('name')}: ")


def _of_style(holder: Element, prefix: str) -> Iterator[tuple[tuple[str, int], str]]:
    for setting in holder.iterfind("Style/*"):
        if setting.tag not in _UNSTEADY_STYLE:
            value = _spelt_out(setting) if len(setting) or setting.attrib else _rounded(setting.text)
            yield (f"{prefix}style {setting.tag!s}", 0), value


def _of_mixer(content: bytes) -> Iterator[tuple[tuple[str, int], str]]:
    """The mixer settings that differ from a fresh track's, since MuseScore lists tracks once it has played them."""
    settings = parse_document(content or b"{}", "audiosettings.json")
    for track in [{"partId": "all", "out": settings.get("master", {})}, *settings.get("tracks", [])]:
        values = track.get("out", {}) | track.get("soloMuteState", {})
        for name in ("volumeDb", "balance", "mute", "solo"):
            if values.get(name):
                label = f"mixer {name} of part {track.get('partId')} {track.get('instrumentId', '')}"
                yield (label.strip(), 0), f"{values[name]:.3g}"


def _spelt_out(element: Element) -> str:
    """A line for each element, with its depth."""
    lines, depth = [], 0
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, item in walk:
        depth += 1 if event == "start" else -1
        if event == "end":
            continue
        if item.tag in _UNSTEADY or (item.tag == "controller" and item.get("ctrl") == "32"):
            walk.skip_subtree()
        else:
            attributes = [(name, _rounded(value)) for name, value in sorted(item.items())] or ""
            lines.append(f"{depth}<{item.tag!s}{attributes} {_rounded(item.text)} {(item.tail or '').strip()}")
    return "\n".join(lines)


def _rounded(text: str | None) -> str:
    text = (text or "").strip()
    return f"{round(float(text), 2):g}" if _DECIMAL.fullmatch(text) else text
