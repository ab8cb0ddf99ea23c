"""Tempos, rehearsal marks, endings, jumps and repeat counts. A miscounted rest is found when bars are paired."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scorewright.core.notation.jumps import volta_numbers
from scorewright.core.notation.tempo import parse_tempo
from scorewright.core.score.model import Bar, Score
from scorewright.omr.assemble.common.model import PrintedBar, Rehearsal
from scorewright.omr.assemble.form.metronome import bar_of, text_of
from scorewright.omr.model.plain_words import value_words
from scorewright.omr.model.symbols import Box
from scorewright.omr.verify.disputes.dispute import Dispute
from scorewright.omr.verify.evidence.page_bars import Stretch
from scorewright.omr.verify.evidence.printed import PrintedPage

SCANNED_CERTAINTY = 0.6
LEAST_CONFIDENCE = 0.85
MAX_WORDS_RISE_SP = 7.5
_WORDS = ("tempo", "rehearsal", "text", "tech", "dashes", "bracket", "chord")


class _Pair(NamedTuple):
    """A printed bar with the plan's bars for it: several for a multi-bar rest."""

    page: PrintedPage
    printed: PrintedBar
    bars: list[Bar]
    # These and their neighbours, since words that stand over a barline may be read as either bar's.
    near: list[Bar]

    def dispute(self, cause: str, text: str, account: str, box: Box | None = None) -> Dispute:
        top = self.printed.system.rows[0].box_in(self.printed)
        spots = [self.page.spot(box or top._replace(top=top.top - 5))]
        certainty = 1.0 if self.page.is_exact else SCANNED_CERTAINTY
        return Dispute(self.bars[0].number, 0, "marks", cause, text, certainty, spots=spots, account=account)

    def differs(self, cause: str, printed: str, written: str, box: Box | None = None, remedy: str = "") -> Dispute:
        """Either side is empty if it has no such mark."""
        if not printed:
            text = f"the {{}} has {written}, which is not on the page"
        else:
            text = f"the page has {printed}, " + (f"the {{}} {written}" if written else "which the {} lacks")
        before, _, after = text.partition("the {}")
        return self.dispute(cause, f"{before}the plan{after}{remedy}", f"{before}the score{after}", box)

    def is_worded(self, text: str) -> bool:
        """Whether the page has these words over the system, though they were not read as a mark."""
        box = self.printed.system.box
        over = (word.text for word in self.page.unsung if box.top - 2 * MAX_WORDS_RISE_SP < word.box.y < box.bottom)
        return not _words_in(text).isdisjoint(_words_in(" ".join(over)))


def check_form(score: Score, paired: Sequence[tuple[list[Bar], list[Stretch]]]) -> Iterator[Dispute]:
    pairs = list(_pairs(score, paired))
    for index, pair in enumerate(pairs):
        if all(staff_bar.known for bar in pair.bars for staff_bar in bar.staves[:1]):
            around = [
                each
                for each in pairs[max(index - 1, 0) : index + 2]
                if each.bars[0] in pair.near or each.bars[-1] in pair.near
            ]
            yield from _metronome_marks(pair, around)
            yield from _tempo_words(score, pair)
            yield from _rehearsal_marks(pair, around)
            yield from _endings(score, pair, pairs[index - 1] if index else None)
            yield from _repeat_count(pair)
            yield from _jumps(pair)


def _pairs(score: Score, paired: Sequence[tuple[list[Bar], list[Stretch]]]) -> Iterator[_Pair]:
    found: dict[PrintedBar, tuple[PrintedPage, list[Bar]]] = {}
    for bars, stretches in paired:
        for cell in filter(None, (stretch.cells[0] for stretch in stretches)):
            found.setdefault(cell.row.system.bar_at((cell.left + cell.right) / 2), (cell.page, []))[1].extend(bars)
    for printed, (page, bars) in found.items():
        if printed.count > 1:
            # If the plan's rest is too long, its first bars may be the ones that have no partner.
            starts = (bar for bar in score.bars[: bars[0].number - 1] if bar.number + bar.multirest > bars[0].number)
            bars[:0] = starts
        yield _Pair(page, printed, bars, score.bars[max(bars[0].number - 2, 0) : bars[-1].number + 1])


def _written(bars: Sequence[Bar], *names: str) -> list[str]:
    marks = (mark for bar in bars for staff_bar in bar.staves for _, mark in staff_bar.directions)
    return list(dict.fromkeys(mark.value for mark in marks if mark.name in names))


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _metronome_words(text: str) -> str:
    tempo = parse_tempo(text)
    if not tempo.value:
        return f"a speed of {tempo.quarters_per_minute:g} quarters a minute"
    return f"a metronome mark of {tempo.per_minute} to {value_words(tempo.value, tempo.dots)}"


def _metronome_marks(pair: _Pair, around: list[_Pair]) -> Iterator[Dispute]:
    printed = [each for each in pair.page.assembled.tempos if bar_of(each) is pair.printed]
    own = [text for text in _written(pair.bars, "tempo") if "=" in text and parse_tempo(text).quarters_per_minute]
    near = [parse_tempo(text) for text in _written(pair.near, "tempo") if "=" in text]
    for text, tempo in {text_of(each, pair.bars[0].metre): each for each in printed}.items():
        mark = parse_tempo(text)
        is_same_pace = any(each.quarters_per_minute == mark.quarters_per_minute for each in near)
        # Where the note was not read, or a scan's may be misread, only the figure is evidence.
        is_same_figure = any(_words_in(each.per_minute) & _words_in(mark.per_minute) - {"c", "ca"} for each in near)
        if not is_same_pace and not (is_same_figure and not (tempo.note and pair.page.is_exact)):
            written = _metronome_words(own[0]) if own else ""
            yield pair.differs("tempo", _metronome_words(text), written, tempo.box)
    has_mark = any(bar_of(tempo) is each.printed for each in around for tempo in each.page.assembled.tempos)
    for text in own if pair.page.is_exact and not has_mark else ():
        if (tempo_mark := parse_tempo(text)).value and not pair.is_worded(tempo_mark.per_minute):
            yield pair.differs("tempo", "", _metronome_words(text), remedy="; in square brackets it is only played")


def _tempo_words(score: Score, pair: _Pair) -> Iterator[Dispute]:
    """Only the words that set a speed are compared."""
    system, page = pair.printed.system, pair.page
    titles = [*score.credits.values(), *(bar.movement or "" for bar in pair.near)]
    # The later words of a long tempo stand over later bars.
    earlier = score.bars[max(pair.bars[0].number - len(system.bars), 0) : pair.near[-1].number]
    for word in page.unsung:
        is_over = (
            0 < system.box.top - word.box.y < MAX_WORDS_RISE_SP and system.bar_at(word.box.left + 1) is pair.printed
        )
        if not is_over or word.confidence < LEAST_CONFIDENCE or not word.text[0].isupper() or "=" in word.text:
            continue
        is_own = page.assembled.nearest_row(word.box.x, word.box.y) is system.rows[0]
        if not is_own or not parse_tempo(word.text).quarters_per_minute:
            continue
        if _words_in(word.text).isdisjoint(_words_in(" ".join([*_written(earlier, *_WORDS), *titles]))):
            written = [f"“{text}”" for text in _written(pair.bars, "tempo")]
            yield pair.differs("tempo", f"the tempo “{word.text}”", "".join(written[:1]), word.box)


def _rehearsal_marks(pair: _Pair, around: list[_Pair]) -> Iterator[Dispute]:
    def on(each: _Pair) -> list[Rehearsal]:
        return [mark for mark in each.page.assembled.rehearsals if mark.bar is each.printed]

    own = _written(pair.bars, "rehearsal")
    for mark in (mark for mark in on(pair) if pair.page.is_exact or mark.word.confidence >= LEAST_CONFIDENCE):
        text = mark.word.text
        # A longer text in a frame, or one with no frame, may be plain words.
        is_sure = mark.is_framed and len(text) < 4
        written = own if is_sure else _written(pair.near, *_WORDS)
        if not _words_in(text) <= _words_in(" ".join(written)):
            yield pair.differs("rehearsal", f"the rehearsal mark {text}", "".join(own[:1]), mark.word.box)
    for text in own if pair.page.is_exact and not on(pair) else ():
        is_beside = any(mark.word.text == text for each in around for mark in on(each))
        if not is_beside and not pair.is_worded(text):
            yield pair.differs("rehearsal", "", f"the rehearsal mark {text}")


def _endings(score: Score, pair: _Pair, before: _Pair | None) -> Iterator[Dispute]:
    """An ending is compared where it starts and at its repeat sign. How far a last ending reaches changes nothing."""
    printed, bar = pair.printed, pair.bars[0]
    starts_on_page = bool(printed.volta) and (before is None or before.printed.volta != printed.volta)
    starts_in_plan = bool(bar.volta) and (bar.number == 1 or score.bars[bar.number - 2].volta != bar.volta)
    if printed.volta == bar.volta:
        return
    is_cut_short = printed.repeat_end and before is not None and printed.volta == before.bars[-1].volta != ""
    is_added = starts_in_plan and pair.page.is_exact and not (before and before.printed.volta == printed.volta != "")
    if starts_on_page or is_cut_short or is_added:
        remedy = f'; write "volta": "{printed.volta}"' if printed.volta else ""
        yield pair.differs("ending", _ending_words(printed.volta), _ending_words(bar.volta), remedy=remedy)


def _ending_words(volta: str) -> str:
    return f"an ending for {'passes' if ',' in volta else 'pass'} {volta.replace(',', ', ')}" if volta else ""


def _repeat_count(pair: _Pair) -> Iterator[Dispute]:
    printed, last = pair.printed, pair.bars[-1]
    if printed.repeat_end and printed.times and last.repeat_times:
        passes = max(last.repeat_times, max(volta_numbers(last.volta), default=0) + 1)
        if passes != printed.passes:
            remedy = f'; write "times": {printed.passes}'
            yield pair.differs(
                "times", f"a repeat that is played {printed.passes} times", f"{passes} times", remedy=remedy
            )


def _jumps(pair: _Pair) -> Iterator[Dispute]:
    written = [name for bar in pair.near for name in (*bar.jumps, *bar.signs)]
    for jump in dict.fromkeys(pair.printed.jumps):
        # A coda sign at the end of one line is the same as "To Coda", or as the sign at the start of the next.
        if not any(name.startswith(jump) or (jump, name) == ("To Coda", "coda") for name in written):
            yield pair.differs("jump", f"“{jump}”", " and ".join(f"“{name}”" for name in pair.bars[-1].jumps))
    if pair.page.is_exact and "segno" in pair.printed.signs and "segno" not in written:
        yield pair.differs("jump", "a segno", "")
