"""One function for each kind of piece. Each takes the optional signs that its engraver can print."""

from collections.abc import Collection
from copy import deepcopy
from random import Random

from benchmarks.everyday.chords import SPELLINGS, chord_diagram, chord_symbol, figured_bass, no_chord
from benchmarks.everyday.notation import (
    QUARTER,
    Bar,
    Key,
    Part,
    add_lyrics,
    add_repeat,
    add_technical,
    backup,
    bar_rest,
    beamed,
    direction,
    element,
    length_of,
    measure_style,
    metronome,
    note,
    rehearsal,
    score,
    unpitched,
    words,
)
from benchmarks.musicxml import Element

Signs = Collection[str]

WHOLE = 4 * QUARTER
MIDDLE_LINE = {"treble": 34, "bass": 22}
RHYTHMS = {
    (4, 4): ((12, 12, 12, 12), (24, 12, 12), (18, 6, 24), (6, 6, 12, 6, 6, 12), (12, 12, 4, 4, 4, 12), (24, 24)),
    (3, 4): ((12, 12, 12), (24, 12), (12, 6, 6, 12), (36,)),
    (2, 2): ((24, 24), (24, 12, 12), (36, 12), (12, 12, 24)),
    (6, 8): ((6, 6, 6, 18), (12, 6, 12, 6), (18, 6, 6, 6), (18, 18)),
}
BEATS = {(4, 4): 12, (3, 4): 12, (2, 2): 24, (6, 8): 18}
VERSES = (
    ("Morn-ing comes a-cross the wa-ter, slow and gold-en", "Eve-ning finds the har-bour qui-et, lamps are burn-ing"),
    ("Ü-ber grü-ne Hü-gel zieht der frü-he Ne-bel", "Spät am A-bend hört man drü-ben lei-se Glo-cken"),
    ("Ти-хо над ре-ко-ю ут-ро на-сту-па-ет", "Ве-тер го-нит ту-чи, лод-ка у-плы-ва-ет"),
    ("Ή-λιος βγαί-νει πά-νω στο μι-κρό λι-μά-νι", "Βρά-δυ πέ-φτει πά-λι στο πα-λιό χω-ριό μας"),
)
# Name, General MIDI program, clef, and the steps and semitones from written to sounding pitch.
BAND = (
    ("Trumpet in Bb", 57, "treble", (-1, -2)),
    ("Alto Saxophone", 66, "treble", (-5, -9)),
    ("Trombone", 58, "bass", (0, 0)),
    ("Flute", 74, "treble", (0, 0)),
)
# Each drum's place, notehead and MIDI key.
KIT = {"kick": (31, "", 36), "snare": (35, "", 38), "tom": (37, "", 48), "hat": (39, "x", 42), "ride": (38, "x", 51)}
# The open strings' places, from the lowest.
TUNINGS = {"": (16, 19, 22, 25, 27, 30), "Drop D": (15, 19, 22, 25, 27, 30), "DADGAD": (15, 19, 22, 25, 26, 29)}


def lead_sheet(dice: Random, signs: Signs) -> Element:
    key, spelling = _key(dice), dice.randrange(SPELLINGS)
    bars = _tune(dice, key, 24)
    add_lyrics((each for bar in bars[:8] for each in bar), VERSES[0][0])
    bars[12:14] = [_slashes(key, (12, 12, 12, 12), "none") for _ in range(2)]
    bars[14:16] = [_slashes(key, (18, 6, 12, 6, 6), "down") for _ in range(2)]
    for bar in bars:
        for place in reversed(range(len(bar))):
            onset = sum(map(length_of, bar[:place]))
            if onset == 0 or (onset == WHOLE // 2 and dice.random() < 0.5):
                bar.insert(place, chord_symbol(dice, key, spelling))
    if "chords over one note" in signs:
        late = chord_symbol(dice, key, spelling)
        late.append(element("offset", WHOLE // 2))
        bars[-1] = [chord_symbol(dice, key, spelling), late, note(key.pitch(28 + key.tonic), WHOLE)]
    for number, mark in zip((0, 8, 12), "ABC", strict=True):
        bars[number].insert(0, rehearsal(mark))
    if "jumps" in signs:
        bars[8].insert(0, direction(element("segno"), segno="segno"))
        bars[11].append(words("To Coda", tocoda="coda"))
        bars[19].append(words("D.S. al Coda", dalsegno="segno"))
        bars[20].insert(0, direction(element("coda"), coda="coda"))
    add_repeat(bars[:8], dice.choice((2, 3, 4)) if "many passes" in signs else 2, endings=True)
    pickup = _melody(dice, key, (4, 4, 4))
    if "no chord" in signs:
        pickup.insert(0, no_chord())
    bars.insert(0, [metronome(QUARTER, dice.randrange(72, 200, 4)), *pickup])
    return score(_title(dice), key, (4, 4), Part("Voice", 53, ["treble"], bars), pickup=True)


def song(dice: Random, signs: Signs) -> Element:
    key = Key(1)
    bars = _tune(dice, key, 12, (3, 4))
    for verse, line in enumerate(dice.choice(VERSES), 1):
        add_lyrics((each for bar in bars for each in bar), line, verse)
    for bar in bars:
        bar.insert(0, chord_diagram(dice))
    bars[0].insert(0, words(f"Capo {dice.randint(1, 4)}"))
    return score(_title(dice), key, (3, 4), Part("Voice", 53, ["treble"], bars))


def band_part(dice: Random, signs: Signs) -> Element:
    name, program, clef, (steps, semitones) = dice.choice(BAND)
    key, metre = _key(dice), dice.choice(list(RHYTHMS))
    bars: list[Bar] = []
    for section, mark in enumerate(dice.choice(("ABCD", ("Intro", "Verse", "Chorus", "Solo")))):
        count = dice.choice((2, 4, 7, 9, 12, 16))
        rests = [[bar_rest(WHOLE * metre[0] // metre[1])] for _ in range(count)]
        rests[0].insert(0, rehearsal(mark))
        if section % 2 == 0:
            rests[0].insert(1, metronome(BEATS[metre], dice.randrange(60, 160, 4)))
        played = _tune(dice, key, 6, metre, clef)
        if section == 1:
            times = dice.choice((3, 4))
            if "many passes" in signs:
                played[-1].insert(0, words(dice.choice((f"x{times}", f"Play {times} times"))))
            add_repeat(played, times if "many passes" in signs else 2)
        if section == 2 and "bar repeats" in signs:
            _repeat_bars(played, dice.choice((1, 2)))
        bars += rests + played
    transposition = element("transpose", element("diatonic", steps), element("chromatic", semitones))
    return score(_title(dice), key, metre, Part(name, program, [clef], bars, [transposition]))


def drum_kit(dice: Random, signs: Signs) -> Element:
    part = _kit(dice, 16)
    if "bar repeats" in signs:
        _repeat_bars(part.bars[8:], 1)
    part.bars[0][:0] = [metronome(QUARTER, dice.randrange(80, 140, 4)), rehearsal("Intro")]
    part.bars[8].insert(0, rehearsal("Verse"))
    add_repeat(part.bars[4:8])
    return score(_title(dice), Key(0), (4, 4), part)


def one_line_percussion(dice: Random, signs: Signs) -> Element:
    metre, parts = dice.choice(list(RHYTHMS)), []
    for name, midi in dice.sample((("Snare Drum", 38), ("Tambourine", 54), ("Claves", 75), ("Bass Drum", 36)), 2):
        drum, bars = name.replace(" ", "-"), []
        for _ in range(12):
            rhythm = dice.choice(RHYTHMS[metre])
            bars.append(beamed([note(unpitched(30), n, stem="up", instrument=drum) for n in rhythm], BEATS[metre]))
        one_line = element("staff-details", element("staff-lines", 1))
        parts.append(Part(name, 1, ["percussion"], bars, [one_line], {drum: midi}))
    return score(_title(dice), Key(0), metre, *parts)


def guitar(dice: Random, signs: Signs) -> Element:
    key, tuning = Key(dice.randint(0, 2)), dice.choice(list(TUNINGS))
    strings, bars = TUNINGS[tuning], []
    for _ in range(12):
        upper, lower = [], []
        for length in dice.choice(RHYTHMS[4, 4][:4]):
            string = dice.randrange(6)
            place = strings[string] + dice.choice((0, 0, 1, 2, 3, 6, 7))
            upper.append(note(key.pitch(place), length))
            lower.append(note(key.pitch(place), length, voice=5, staff=2, stem="none"))
            fret = key.midi(place) - key.midi(strings[string])
            add_technical(lower[-1], element("string", 6 - string), element("fret", fret))
        bars.append([*beamed(upper), backup(WHOLE), *lower])
    details = element("staff-details", element("staff-lines", 6), number=2)
    for line, place in enumerate(strings, 1):
        step, _, octave = key.pitch(place)
        tuned = element("tuning-step", step.text), element("tuning-octave", octave.text)
        details.append(element("staff-tuning", *tuned, line=line))
    if instructions := ", ".join(filter(None, (tuning, dice.choice(("", "Capo 2"))))):
        bars[0].insert(0, words(instructions))
    return score(_title(dice), key, (4, 4), Part("Guitar", 26, ["guitar", "tab"], bars, [details]))


def hymn(dice: Random, signs: Signs) -> Element:
    key, metre = _key(dice), dice.choice(((3, 4), (2, 2)))
    rhythms = [dice.choice(RHYTHMS[metre]) for _ in range(16)]
    verses, parts = dice.choice(VERSES), []
    for name, clef in (("S A", "treble"), ("T B", "bass")):
        upper = [_melody(dice, key, rhythm, MIDDLE_LINE[clef] + 1, spread=1, stem="up") for rhythm in rhythms]
        lower = [_melody(dice, key, each, MIDDLE_LINE[clef] - 3, spread=1, voice=2, stem="down") for each in rhythms]
        if clef == "treble":
            for verse, line in enumerate(verses, 1):
                sung = [each for bar in upper for each in bar]
                add_lyrics(sung, line, verse)
                first = sung[0].findall("lyric/text")[-1]
                first.text = f"{verse}. {first.text}"
        elif "lyrics above" in signs:
            add_lyrics((each for bar in upper[8:] for each in bar), verses[1], placement="above")
        bars = [[*high, backup(sum(rhythm)), *low] for high, low, rhythm in zip(upper, lower, rhythms, strict=True)]
        parts.append(Part(name, 53, [clef], bars))
    return score(_title(dice), key, metre, *parts)


def continuo(dice: Random, signs: Signs) -> Element:
    key, metre, bass = _key(dice), dice.choice(((3, 4), (2, 2))), []
    for bar in _tune(dice, key, 16, metre, "bass"):
        bass.append([item for each in bar for item in ([figured_bass(dice), each] if dice.random() < 0.6 else [each])])
    violin = _tune(dice, key, 16, metre)
    for bar in violin[::3]:
        add_technical(bar[0], element("fingering", dice.randint(1, 4)))
    parts = Part("Violin", 41, ["treble"], violin), Part("Continuo", 7, ["bass"], bass)
    return score(_title(dice), key, metre, *parts)


def trio(dice: Random, signs: Signs) -> Element:
    key = _key(dice)
    piano = [[chord_symbol(dice, key, 0), *_slashes(key, (12, 12, 12, 12), "none")] for _ in range(12)]
    bass = [_melody(dice, key, (12, 12, 12, 12), MIDDLE_LINE["bass"]) for _ in range(12)]
    octave = element("transpose", element("diatonic", 0), element("chromatic", 0), element("octave-change", -1))
    parts = Part("Piano", 1, ["treble"], piano), Part("Bass", 33, ["bass"], bass, [octave]), _kit(dice, 12)
    return score(_title(dice), key, (4, 4), *parts)


def organ(dice: Random, signs: Signs) -> Element:
    key, bars = _key(dice), []
    for number in range(12):
        bar = _melody(dice, key, dice.choice(RHYTHMS[4, 4]), 37, spread=2, stem="up")
        if number % 3 == 1:
            # The second voice enters in the middle of the bar, with no rest before it.
            bar += [backup(WHOLE // 2), *_melody(dice, key, (12, 12), 31, spread=1, voice=2, stem="down")]
        left = _melody(dice, key, (24, 24), 24, voice=5, staff=2)
        if "small notes" in signs and number % 4 == 2:
            small = note(key.pitch(18), 24, voice=5, staff=2, in_chord=True)
            small.findall("type")[0].set("size", "cue")
            left.append(small)
        bars.append([*bar, backup(WHOLE), *left, backup(WHOLE), *_melody(dice, key, (48,), 20, voice=9, staff=3)])
    return score(_title(dice), key, (4, 4), Part("Organ", 20, ["treble", "bass", "bass"], bars))


def _title(dice: Random) -> str:
    first = dice.choice(("Slow", "Northern", "Paper", "Copper", "Second", "Winter"))
    return f"{first} {dice.choice(('Ferry', 'Orchard', 'Lantern', 'Avenue', 'Meadow', 'Parade'))}"


def _key(dice: Random) -> Key:
    return Key(dice.randint(-4, 4))


def _melody(
    dice: Random,
    key: Key,
    rhythm: tuple[int, ...],
    centre: int = 33,
    *,
    spread: int = 3,
    beat: int = QUARTER,
    voice: int = 1,
    staff: int = 1,
    stem: str = "",
) -> Bar:
    pitches = [key.pitch(centre + dice.randint(-spread, spread)) for _ in rhythm]
    notes = [note(pitch, n, voice=voice, staff=staff, stem=stem) for pitch, n in zip(pitches, rhythm, strict=True)]
    return beamed(notes, beat)


def _tune(dice: Random, key: Key, bars: int, metre: tuple[int, int] = (4, 4), clef: str = "treble") -> list[Bar]:
    return [_melody(dice, key, dice.choice(RHYTHMS[metre]), MIDDLE_LINE[clef], beat=BEATS[metre]) for _ in range(bars)]


def _slashes(key: Key, rhythm: tuple[int, ...], stem: str) -> Bar:
    return beamed([note(key.pitch(MIDDLE_LINE["treble"]), length, stem=stem, head="slash") for length in rhythm])


def _repeat_bars(bars: list[Bar], span: int) -> None:
    """Print a repeat sign for the `span` bars after the first `span`."""
    for number in range(span):
        bars[span + number][:] = deepcopy(bars[number])
    bars[span].insert(0, measure_style(element("measure-repeat", span, type="start")))
    bars[2 * span].insert(0, measure_style(element("measure-repeat", type="stop")))


def _kit(dice: Random, count: int) -> Part:
    def hit(drum: str, length: int, voice: int = 1, in_chord: bool = False) -> Element:
        place, head, _ = KIT[drum]
        stem = "up" if voice == 1 else "down"
        return note(unpitched(place), length, voice=voice, stem=stem, head=head, in_chord=in_chord, instrument=drum)

    bars = []
    for number in range(count):
        cymbal, hands = "hat" if number < count // 2 else "ride", []
        for eighth in range(8):
            is_fill = number % 4 == 3 and eighth >= 4
            hands.append(hit(dice.choice(("snare", "tom")) if is_fill else cymbal, 6))
            if eighth % 4 == 2 and not is_fill:
                hands.append(hit("snare", 6, in_chord=True))
        feet = [hit("kick", length, voice=2) for length in dice.choice(RHYTHMS[4, 4][:4])]
        bars.append([*beamed(hands), backup(WHOLE), *beamed(feet)])
    return Part("Drums", 1, ["percussion"], bars, drums={drum: midi for drum, (_, _, midi) in KIT.items()})
