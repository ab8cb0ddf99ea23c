"""Seeded random plans that are valid, and use most of the language."""

# Each fills one quarter; ? is a pitch and * a note or a chord.
_BEATS = (
    *("*/4", "*/8 *", "*/8. */16", "*/16 * * *", "r/8 */8", "3:2{*/8 * *}", "3:2h{*/4 */8}", "5:4{*/16 * r * *}"),
    *("grace{?/16 ?} */4", "slash{?/8} */8 *", "(*/8 *)", "<*/16 *> <*> <*>", "*/8!< *!end", "*/8!8va *!8-end"),
    *("3:2{*/8 3:2{*/16 * *} */8}", "trem2{?/4 ?}", "*/4!ped!ped-end"),
)
_MARKS = ("", "", "", "!stacc", "!accent", "!tenuto", "!p", "!sfz", "!fermata", "!text'a < b & c'", "'la-'", "'lo|l'o'")


def _pitch(dice, octaves):
    return dice.choice("CDEFGAB") + dice.choice(["", "", "", "#", "b", "n"]) + dice.choice(octaves)


def _chord(dice, octaves):
    steps = dice.sample("CDEFGAB", dice.choice([1, 1, 2, 3]))
    pitches = [step + _pitch(dice, octaves)[1:] for step in steps]
    return pitches[0] if len(pitches) == 1 else f"[{' '.join(pitches)}]"


def _voice(dice, beats, octaves, with_lines):
    figures = [figure for figure in _BEATS if with_lines or "!" not in figure]
    text = " ".join(dice.choice(figures) if n else "*/4" + dice.choice(_MARKS) for n in range(beats))
    return "".join(_chord(dice, octaves) if c == "*" else _pitch(dice, octaves) if c == "?" else c for c in text)


def random_voices(dice, beats, octaves):
    late = [f"@2 {_voice(dice, beats - 1, octaves, False)}"] * (dice.random() < 0.4)
    return [_voice(dice, beats, octaves, True), *late]


def random_plan(dice, bar_count=6):
    bars, beats = [], 0
    for number in range(1, bar_count + 1):
        bar = {"bar": number}
        if number == 1 or dice.random() < 0.2:
            beats = dice.randint(2, 5)
            bar |= {"time": f"{beats}/4", "key": dice.randint(-7, 7)}
        for staff, octaves in (("p.1", "45"), ("p.2", "23")):
            bar[staff] = random_voices(dice, beats, octaves)
        bars.append(bar)
    return {"parts": [{"id": "p", "instrument": "piano"}], "bars": bars}
