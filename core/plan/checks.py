"""Musical checks on a compiled plan. Each returns every offender, and none stops a build."""

from collections.abc import Iterator
from itertools import groupby

from scorewright.core.findings import Finding
from scorewright.core.notation.pitch import pitch_name, spell, staff_step
from scorewright.core.notation.signs import parse_clef, parse_key
from scorewright.core.rules.instrument_changes import instrument_changes
from scorewright.core.rules.open_ends import OpenEnds
from scorewright.core.score.model import Bar, Flaw, Part, Placed, Score

# Seven ledger lines: further than a piccolo or a tuba is ever printed.
MAX_STEPS_FROM_MIDDLE = 19


def notes_out_of_range(score: Score, part: Part) -> Iterator[Flaw]:
    """The first such note of each staff and bar. The cause is mostly a wrong octave, clef or instrument."""
    instrument, changes_by_bar = part.instrument, instrument_changes(score, part)
    clefs = dict(zip(part.staves, part.clefs, strict=True))
    for bar in score.busy_bars:
        instrument = changes_by_bar.get(bar.number, instrument)
        lowest, highest = instrument.range or (0, 127)
        for staff in part.staves:
            changes = [parse_clef(d.mark.value) for d in bar.staves[staff].directions if d.mark.name == "clef"]
            middles = [clef.middle_step for clef in (clefs[staff], *changes) if clef.is_pitched]
            top = max(middles, default=99) + MAX_STEPS_FROM_MIDDLE
            bottom = min(middles, default=0) - MAX_STEPS_FROM_MIDDLE
            clefs[staff] = changes[-1] if changes else clefs[staff]
            voices = enumerate(bar.staves[staff].voices)
            for voice, event, note in ((v, e, n) for v, events in voices for e in events if not e.cue for n in e.notes):
                sounding = note.midi + instrument.transposition.chromatic
                if not lowest <= sounding <= highest:
                    span = "-".join(
                        pitch_name(*spell(midi - instrument.transposition.chromatic)) for midi in (lowest, highest)
                    )
                    cause = f"is outside the written range of {instrument.name} ({span})"
                elif not note.staff and not bottom <= staff_step(note.step, note.octave - note.shift) <= top:
                    cause = f"would need more than seven ledger lines in the {clefs[staff]} clef"
                else:
                    continue
                yield Flaw(bar.number, staff, f"{note.name} {cause}; check the octave and the clef", voice, event.token)
                break


def empty_melismas(events: list[Placed]) -> Iterator[Flaw]:
    """A melisma line needs a further note to run to; MuseScore draws none otherwise."""
    for bar, staff, voice, event in events:
        if verses := {lyric.verse for lyric in event.lyrics if lyric.extends}:
            own = bar.staves[staff].voices[voice]
            later = [other for other in own[own.index(event) + 1 :] if not other.grace]
            if later and (not later[0].notes or verses & {lyric.verse for lyric in later[0].lyrics}):
                message = "the melisma line has no further note to run to; drop the _, or end the word with a dash"
                yield Flaw(bar.number, staff, message, voice, event.token)


def broken_beams(score: Score, part: Part) -> Iterator[Flaw]:
    """A beam left open at a barline must go on in the next bar. If it does not, it is closed."""
    for staff in part.staves:
        for bar in score.busy_bars:
            for voice, events in enumerate(bar.staves[staff].voices):
                if not events:
                    continue
                for step, side, runs_on, closed in (
                    (1, -1, ("begin", "continue"), "end"),
                    (-1, 0, ("end", "continue"), "begin"),
                ):
                    event = events[side]
                    if event.beam not in runs_on:
                        continue
                    index = bar.number - 1 + step
                    beside = score.bars[index].staves[staff] if 0 <= index < len(score.bars) else None
                    theirs = beside.voices[voice] if beside and voice < len(beside.voices) else []
                    if theirs and theirs[-1 - side].beam in ("continue", closed):
                        continue
                    event.beam = closed if event.beam == "continue" else "none"  # type: ignore[assignment]
                    if beside is None or beside.known:
                        yield Flaw(
                            bar.number, staff, "a beam lacks its other end; write it as <C4/8 D4/8>", voice, event.token
                        )


def keys_against_transposition(score: Score) -> Iterator[Finding]:
    """A transposing part printed in the same key as the others is at concert pitch, and would sound wrong."""
    parts = [part for part in score.parts if not instrument_changes(score, part)]
    for bar in score.busy_bars:
        keys = [
            (part, d.mark.value)
            for part in parts
            for d in bar.staves[part.first_staff].directions
            if d.mark.name == "key"
        ]
        plain = {parse_key(key).fifths for part, key in keys if part.instrument.transposition.chromatic % 12 == 0}
        for part, key in keys:
            fifths = parse_key(key).fifths
            if part.instrument.transposition.chromatic % 12 and fifths and plain == {fifths}:
                message = (
                    f"{part.instrument.name} has the key of the parts that do not transpose; give its printed key, "
                    f'as in "key": {{"*": {fifths}, "{part.id}": 0}}, or, in a score in C, "transpose": [0, 0]'
                )
                reason = "it has the key of the parts that do not transpose, so it may sound at the wrong pitch"
                yield Finding(message, bar.number, part.staff_ids[0], severity="warning", plain=reason)


def broken_roadmap(score: Score, open_ends: OpenEnds | None = None) -> Iterator[Finding]:
    """Repeats and jumps that lack their counterpart, movement by movement."""
    movement, open_ends = 0, open_ends or OpenEnds(score)

    def movement_of(bar: Bar) -> int:
        nonlocal movement
        movement += bar.movement is not None
        return movement

    for _, run in groupby(score.bars, movement_of):
        bars = list(run)
        ends = open_ends if bars[-1] is score.bars[-1] else None
        for number, message in (*_lone_jumps(bars, ends), *_lone_repeats(bars, ends)):
            # The remedy, after the semicolon, is in the plan's terms.
            yield Finding(message, number, severity="warning", plain=message.partition(";")[0])


def _lone_jumps(bars: list[Bar], open_ends: OpenEnds | None) -> Iterator[tuple[int, str]]:
    present = {word for bar in bars for word in (*bar.signs, *bar.jumps)}
    needs = {"D.S.": ("segno",), "al Fine": ("Fine",), "al Coda": ("To Coda", "coda")}
    for bar in bars:
        for jump in bar.jumps:
            for word in (word for part, words in needs.items() if part in jump for word in words):
                if word == "coda" and word not in present and open_ends and open_ends.is_mid_piece:
                    open_ends.add("a jump to the coda", bar.number)
                elif word not in present:
                    field = "sign" if word.islower() else "jump"
                    yield bar.number, f'{jump} has no {word} to go by; add "{field}": "{word}" to its bar'


def _lone_repeats(bars: list[Bar], open_ends: OpenEnds | None) -> Iterator[tuple[int, str]]:
    """`open_ends` is given for the last movement."""
    opened = None
    for bar in bars:
        if bar.repeat_start:
            if opened:
                yield opened, 'the repeat that starts here never ends; add "repeat": "end" to its last bar'
            opened = bar.number
        opened = None if bar.repeat_times else opened
    if opened and open_ends and open_ends.is_mid_piece:
        open_ends.add("a repeat", opened)
    elif opened:
        otherwise = (
            ', or, if the source stops mid-piece, "barline": "single" to the last bar of all' if open_ends else ""
        )
        yield opened, f'the repeat that starts here never ends; add "repeat": "end" to its last bar{otherwise}'
    for volta, run in groupby(bars, lambda bar: bar.volta):
        under = list(run)
        if volta.split(",")[0] != "1" or any(bar.repeat_times or bar.jumps for bar in under):
            continue
        if open_ends and open_ends.is_mid_piece and under[-1] is bars[-1]:
            open_ends.add("a first ending", under[0].number)
        else:
            yield (
                under[-1].number,
                'the first ending has no repeat sign; put "volta" on each of its bars, and "repeat": "end" on the last',
            )
