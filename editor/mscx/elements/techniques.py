"""Which printed words change a player's sound, and the channels that MuseScore keeps those sounds on."""

import re

from lxml import etree

from scorewright.core.instruments.instrument import Instrument
from scorewright.core.instruments.names import words_of
from scorewright.core.score.model import MAX_VOICES
from scorewright.editor.mscx.elements.walk import Element, add, after_identity

# MuseScore 4 sorts imported words into the last two.
TEXT_TAGS = ("StaffText", "Expression", "PlayTechAnnotation")

# From this format, a capo is an element of its own.
_FIRST_WITH_CAPO = 4.1


_MUTE = r"(?:sord|sordin[oiae]|sourd|sourdines?|d(?:a|ae)mpfern?|dpf|mutes?)"
# Negations come first, so that they take their noun with them.
_WORDS = re.compile(
    r"\b(?:(?P<likeness>(?:quasi|come|wie|comme|like) (?:\w{1,3} )?\w+)"
    rf"|(?P<open>(?:senza|via|togliere|levare|ohne|sans|otez|oter|enlevez|without|no|remove) (?:\w+ )?{_MUTE}"
    rf"|{_MUTE} (?:ab|weg|abnehmen|off|out)|open|unmuted|apert[oiae]|offen|ouverte?s?)"
    rf"|(?P<mute>{_MUTE}|muted|ged(?:a|ae)mpft|ged)"
    r"|(?P<arco>(?:non|nicht|senza) pizz\w*|arco|archet|bogen|bowed|with (?:the )?bow|col legno|gestrichen)"
    r"|(?P<pizzicato>pizz?|pizzicat[oi]|plucked|gezupft|pince)"
    r"|(?P<ordinary>ord|ordinario|ordinaire|nat|naturale|naturel|norm|normale?|gew(?:o|oe)hnlich))\b"
)


def channels_of(instrument: Instrument) -> dict[str, int]:
    """Each channel's program from 1, by the name that MuseScore's palette switches to. The usual one is first."""
    techniques = dict(instrument.techniques)
    opposites = {"pizzicato": "arco", "arco": "pizzicato", "mute": "open"}
    usual = next((opposites[name] for name in techniques if name in opposites), "normal")
    return {usual: instrument.program, **techniques}


def channel_for(text: str, instrument: Instrument) -> str | None:
    """The channel that these words ask for, if the instrument has it: a violin's "con sord." changes nothing."""
    channels = list(channels_of(instrument))
    if len(channels) == 1:
        return None
    asked = (
        channels[0] if found.lastgroup == "ordinary" else found.lastgroup
        for found in _WORDS.finditer(" ".join(words_of(text)))
    )
    return next((name for name in asked if name in channels), None)


def switch_channel(text: Element, channel: str, version: float) -> None:
    """MuseScore 4 plays only a technique of its own kind, but its MIDI export still needs the switch."""
    etree.strip_elements(text, "channelSwitch", "playTechType")
    text[:0] = [etree.Element("channelSwitch", voice=str(voice), name=channel) for voice in range(MAX_VOICES)]
    if version >= 4:
        text.tag = "PlayTechAnnotation"
        # First, since reading it resets the font.
        add(text, "playTechType", "natural" if channel in ("arco", "normal") else channel, at=0)


def names_a_technique(text: str) -> bool:
    """Whether these words could change the sound of any instrument."""
    return _WORDS.search(" ".join(words_of(text))) is not None


def set_capo(text: Element, fret: int, version: float) -> None:
    """Make a staff text raise the sound of its staff."""
    at = after_identity(text)
    if version < _FIRST_WITH_CAPO:
        # 1 takes the capo off.
        add(text, "capoId", fret + 1, at=at)
        return
    text.tag = "Capo"
    for tag, value in (("generateText", 0), ("fretPosition", fret), ("active", 1)):
        add(text, tag, value, at=at)
