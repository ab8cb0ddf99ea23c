"""Random scores in the form of MuseScore 4.7, hung with what the plan's language cannot say."""

from lxml import etree
from support.random_music import random_plan

from scorewright.editor.edits.passages.applying import apply_passage
from scorewright.editor.mscx.elements.walk import add, remove
from scorewright.editor.mscx.file import ScoreFile

_ON_NOTES = (
    "<ghost>1</ghost>",
    "<ChordLine><subtype>1</subtype><wavy>1</wavy></ChordLine>",
    "<parentheses>both</parentheses>",
    "<tuning>14</tuning>",
    "<color r='255' g='0' b='0' a='255'/>",
    "<NotInventedYet><kind>3</kind></NotInventedYet>",
)
_ON_CHORDS = (
    "<ChordBracket/>",
    "<Articulation><subtype>guitarFadeIn</subtype></Articulation>",
    "<Articulation><subtype>articMarcatoTenutoBelow</subtype><offset x='1' y='2'/></Articulation>",
    "<Stem><userLen>0.5</userLen></Stem>",
)
_IN_VOICES = ("<Sticking><text>R</text></Sticking>", "<Symbol><name>keyboardPedalUp</name></Symbol>")


def mscx(*voices, version="3.01", instrument="<longName>Flute</longName>", staff="", style=""):
    """One staff in 2/4. Each of `voices` is a bar's XML."""
    time = "<TimeSig><sigN>2</sigN><sigD>4</sigD></TimeSig>"
    measures = "".join(f"<Measure><voice>{time * (n == 0)}{voice}</voice></Measure>" for n, voice in enumerate(voices))
    part = f"<Part><Staff id='1'>{staff}</Staff><Instrument>{instrument}</Instrument></Part>"
    score = f"<Score><Style>{style}</Style>{part}<Staff id='1'>{measures}</Staff></Score>"
    return etree.fromstring(f"<museScore version='{version}'>{score}</museScore>")


def chord(*pitches, value="quarter", on_chord="", on_note=""):
    """Of white notes, by MIDI number. `on_note` goes on the first."""
    notes = "".join(
        f"<Note><pitch>{pitch}</pitch><tpc>{13 + (7 * pitch + 1) % 12}</tpc>{on_note * (n == 0)}</Note>"
        for n, pitch in enumerate(pitches)
    )
    return f"<Chord><durationType>{value}</durationType>{on_chord}{notes}</Chord>"


def spanner_ends(kind, distance):
    """The two ends of a spanner that lasts `distance`, such as "1/4", within one bar."""
    start = f"<{kind}/><next><location><fractions>{distance}</fractions></location></next>"
    end = f"<prev><location><fractions>-{distance}</fractions></location></prev>"
    return f"<Spanner type='{kind}'>{start}</Spanner>", f"<Spanner type='{kind}'>{end}</Spanner>"


def random_decorated_score(dice, bar_count=3):
    bars = random_plan(dice, bar_count)["bars"]
    root = _empty_piano_score(bars)
    apply_passage(
        ScoreFile(root), {"bars": [{k.replace("p.", "piano."): v for k, v in bar.items()} for bar in bars]}, 1, "score"
    )
    for element in list(root.iter("Note", "Chord")):
        if dice.random() < 0.4:
            element.append(etree.fromstring(dice.choice(_ON_NOTES if element.tag == "Note" else _ON_CHORDS)))
        if element.tag == "Chord" and dice.random() < 0.1:
            element.addprevious(etree.fromstring(dice.choice(_IN_VOICES)))
    for measure in root.iter("Measure"):
        # A hammer-on is saved as a slur is.
        for end in measure.xpath(".//Spanner[@type='Slur']") if dice.random() < 0.5 else ():
            end.set("type", "HammerOnPullOff")
            for body in end.findall("Slur"):
                body.tag = "HammerOnPullOff"
    for number, element in enumerate(root.iter("Note", "Chord", "Rest")):
        add(element, "eid", number, at=0)
    # MuseScore's own accidentals follow the notes around them, and it works them out again on loading.
    for accidental in root.xpath("//Accidental[not(role)]"):
        remove(accidental)
    return root


def _empty_piano_score(bars):
    measures, metre = "", ""
    for bar in bars:
        metre = bar.get("time", metre)
        sign = f"<TimeSig><sigN>{metre[0]}</sigN><sigD>4</sigD></TimeSig>" if "time" in bar else ""
        rest = f"<Rest><durationType>measure</durationType><duration>{metre}</duration></Rest>"
        measures += f"<Measure><voice>{sign}{rest}</voice></Measure>"
    part = "<Part><Staff/><Staff/><Instrument><longName>Piano</longName></Instrument></Part>"
    staves = f"<Staff id='1'>{measures}</Staff><Staff id='2'>{measures}</Staff>"
    return etree.fromstring(f"<museScore version='4.70'><Score>{part}{staves}</Score></museScore>")
