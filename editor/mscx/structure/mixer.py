"""Volume, pan and mute. Format 3 keeps them as MIDI controllers, and format 4 in a member of its archive."""

import json
from typing import Any

from lxml import etree

from scorewright.core.errors import UsageError
from scorewright.core.storage.documents import parse_document
from scorewright.editor.mscx.elements.walk import Element, put, remove
from scorewright.editor.mscx.file import ScoreFile

AUDIO_MEMBER = "audiosettings.json"
MIN_DB, MAX_DB = -60, 12
_VOLUME, _PAN = "7", "10"
_USUAL_VOLUME, _CENTRE, _MAX_CONTROL = 100, 64, 127


def set_mix(
    file: ScoreFile,
    element: Element,
    *,
    volume_db: float | None = None,
    pan: float | None = None,
    mute: bool | None = None,
) -> list[str]:
    """0 dB is MuseScore's usual level; pan runs from -1 (left) to 1 (right). None leaves a setting as it is."""
    if not (MIN_DB <= (volume_db or 0) <= MAX_DB and -1 <= (pan or 0) <= 1):
        raise UsageError(f"give volume_db within {MIN_DB} to {MAX_DB}, and pan within -1 (left) to 1 (right)")
    is_3 = file.version[0] < 4
    bodies = dict(zip(file.root.findall("Score/Part/Staff"), file.root.findall("Score/Staff"), strict=False))
    changes = [new for setup in element.findall("Staff") for new in bodies[setup].iter("Instrument")]
    instruments = [*element.findall("Instrument"), *changes]
    # General MIDI's curve.
    level = round(_USUAL_VOLUME * 10 ** ((volume_db or 0) / 40))
    for channel in (channel for instrument in instruments for channel in instrument.findall("Channel")):
        if volume_db is not None:
            _control(channel, _VOLUME, level)
        if pan is not None:
            _control(channel, _PAN, round(_CENTRE * (1 + pan)))
        if mute is not None and is_3:
            put(channel, "mute", 1 if mute else None)
    if is_3:
        return ["MuseScore 3 goes no louder than +4 dB; lower the other parts instead"] if level > _MAX_CONTROL else []
    if not (members := file.members):
        raise UsageError("MuseScore 4 keeps its mixer outside an .mscx; save the score as .mscz first")
    settings = _settings(members)
    for name in {instrument.get("id", "") for instrument in instruments}:
        track = _track(settings, element.get("id") or str(file.parts.index(element) + 1), name)
        levels = {"volumeDb": volume_db, "balance": pan}
        track.setdefault("out", {}).update({key: value for key, value in levels.items() if value is not None})
        if mute is not None:
            track.setdefault("soloMuteState", {"solo": False})["mute"] = mute
    members[AUDIO_MEMBER] = json.dumps(settings, indent=1).encode()
    return []


def forget_sound(file: ScoreFile, part: Element, successor: str | None = None) -> None:
    """Drop the sound chosen for a part in MuseScore 4. Its levels pass to the instrument `successor`, if any."""
    if AUDIO_MEMBER not in (members := file.members):
        return
    settings = _settings(members)
    own = [track for track in settings["tracks"] if track.get("partId") == part.get("id")]
    settings["tracks"] = [track for track in settings["tracks"] if track not in own]
    if successor and (first := next((track for track in own if track.get("instrumentId") != "chord_symbols"), None)):
        levels = {key: value for key, value in first.items() if key != "in"}
        settings["tracks"].append(levels | {"instrumentId": successor})
    members[AUDIO_MEMBER] = json.dumps(settings, indent=1).encode()


def _settings(members: dict[str, bytes]) -> dict[str, Any]:
    return {"tracks": []} | parse_document(members.get(AUDIO_MEMBER) or b"{}", AUDIO_MEMBER)


def _track(settings: dict[str, Any], part: str, instrument: str) -> dict[str, Any]:
    """The instrument's track, which is added if need be. A new one names no sound, so MuseScore chooses."""
    tracks: list[dict[str, Any]] = settings["tracks"]
    for track in tracks:
        if (track.get("partId"), track.get("instrumentId")) == (part, instrument):
            return track
    tracks.append({"partId": part, "instrumentId": instrument, "out": {"volumeDb": 0, "balance": 0, "fxChain": {}}})
    return tracks[-1]


def _control(channel: Element, number: str, value: int) -> None:
    remove(*channel.findall(f"controller[@ctrl='{number}']"))
    etree.SubElement(channel, "controller", ctrl=number, value=str(min(value, _MAX_CONTROL)))
