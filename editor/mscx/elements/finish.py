"""Setting the instruments, the sounds and the properties of an MSCX.

MuseScore 3's import leaves these out: it plays a part with no program as a piano, and prints "pizz." without playing
it. MuseScore 4 then guesses the instruments, so that a clarinet becomes a duduk.
"""

from collections.abc import Sequence

from lxml import etree

from scorewright.core.errors import ProgramError, UsageError
from scorewright.core.instruments.catalogue import midi_number
from scorewright.core.instruments.instrument import Instrument
from scorewright.editor.mscx.elements.techniques import TEXT_TAGS, channel_for, channels_of, switch_channel
from scorewright.editor.mscx.elements.walk import Element, child_of, plain_text, put
from scorewright.editor.mscx.file import format_version, parts_with_staves

_FRETS = 24
_DRUM_CHANNEL = 9
_PITCHED_CHANNELS = [number for number in range(16) if number != _DRUM_CHANNEL]


def set_instruments(root: Element, instruments: Sequence[Instrument | None]) -> None:
    """Give each part, in order, its identity, range and sounds. Without them MuseScore 4 guesses from the name.

    None leaves a part as it is.
    """
    for part, _, instrument in _paired(root, instruments):
        describe_instrument(child_of(part, "Instrument"), instrument)
    _keep_parts_on_one_port(root)


def describe_instrument(element: Element, instrument: Instrument) -> None:
    """Fill in one `<Instrument>`."""
    if instrument.template:
        element.set("id", instrument.template)
    put(element, "instrumentId", instrument.sound)
    if instrument.range:
        for tag, pitch in zip(("minPitchP", "maxPitchP", "minPitchA", "maxPitchA"), instrument.range * 2, strict=True):
            put(element, tag, pitch)
    if instrument.strings and element.find("StringData/string") is None:
        _set_strings(child_of(element, "StringData"), instrument)
    if not instrument.unpitched:
        _set_channels(element, instrument)


def apply_techniques(root: Element, instruments: Sequence[Instrument | None]) -> int:
    """Make texts such as "pizz." and "senza sord." switch to the channels from `set_instruments`; return how many."""
    switched = 0
    for _, staves, instrument in _paired(root, instruments):
        for text in [text for staff in staves for text in staff.iter(*TEXT_TAGS)]:
            if channel := channel_for(plain_text(text.find("text")), instrument):
                switch_channel(text, channel, format_version(root))
                switched += 1
    return switched


def set_meta_tag(root: Element, name: str, value: str) -> None:
    """Set one of the score's properties; MuseScore keeps names that it does not know."""
    score = child_of(root, "Score")
    tag = etree.Element("metaTag")
    try:
        tag.set("name", name)
        tag.text = value
    except ValueError:
        raise UsageError(f"the score property {name!r} holds a control character; remove it") from None
    tags = score.findall("metaTag")
    if (old := next((old for old in tags if old.get("name") == name), None)) is not None:
        score.replace(old, tag)
    elif tags:
        tags[-1].addnext(tag)
    else:
        score.insert(0, tag)


def _paired(root: Element, instruments: Sequence[Instrument | None]) -> list[tuple[Element, list[Element], Instrument]]:
    parts = parts_with_staves(root)
    if len(parts) != len(instruments):
        raise ProgramError(
            f"MuseScore saved {len(parts)} parts where {len(instruments)} were written; build to .musicxml instead"
        )
    return [(*part, instrument) for part, instrument in zip(parts, instruments, strict=True) if instrument]


def _set_strings(data: Element, instrument: Instrument) -> None:
    """Give the open strings, at written pitch as MuseScore keeps them, so that the user can add a tablature."""
    put(data, "frets", _FRETS)
    for string in instrument.strings:
        etree.SubElement(data, "string").text = str(midi_number(string) - instrument.transposition.chromatic)


def _set_channels(element: Element, instrument: Instrument) -> None:
    first = child_of(element, "Channel")
    named = {channel.get("name"): channel for channel in element.findall("Channel")[1:]}
    channels = channels_of(instrument)
    for position, (name, program) in enumerate(channels.items()):
        channel = named.get(name) if position else first
        if channel is None:
            channel = etree.SubElement(element, "Channel")
        if len(channels) > 1:
            channel.set("name", name)
        child_of(channel, "program").set("value", str(program - 1))


def _keep_parts_on_one_port(root: Element) -> None:
    """A MIDI track has one port. If MuseScore spread a violin over two, its pizzicato would replace another's sound."""
    parts = root.findall("Score/Part/Instrument")
    drums = [part for part in parts if part.findtext("useDrumset") == "1"]
    pitched = [part.findall("Channel") for part in parts if part not in drums]
    if sum(map(len, pitched)) <= len(_PITCHED_CHANNELS):
        return
    places = [(channel, port, _DRUM_CHANNEL) for port, part in enumerate(drums) for channel in part.findall("Channel")]
    port, used = 0, 0
    for channels in pitched:
        if used + len(channels) > len(_PITCHED_CHANNELS):
            port, used = port + 1, 0
        places += [(channel, port, number) for channel, number in zip(channels, _PITCHED_CHANNELS[used:], strict=False)]
        used += len(channels)
    for channel, port, number in places:
        put(channel, "midiPort", port)
        put(channel, "midiChannel", number)
