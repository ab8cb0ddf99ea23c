"""How two scores differ as music. Parts and bars are matched first, so one inserted bar is one difference."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from scorewright.core.comparing.alignment import Pair, pair_bars, pair_parts
from scorewright.core.comparing.canonical import CanonicalScore, sound_of
from scorewright.core.comparing.changes import BarChange, list_changes
from scorewright.core.memory import without_collection
from scorewright.core.ranges import name_bars
from scorewright.core.rules.transposing import common_interval, interval_name, transposed
from scorewright.core.score.model import CREDITS, Part, Score, Unmodelled
from scorewright.core.wording import shortened

_MOST_TEXT_OF_BARS = 300
_MOST_DETAIL = 80


@dataclass(frozen=True)
class Difference:
    # "notes" are pitches and rhythms; "marks" is all else that a plan has on a staff, and "other notation" what no plan
    # can hold. Otherwise "part", "bars", or a plan's field.
    what: str
    change: Literal["changed", "added", "removed"] = "changed"
    # In the plan's language.
    before: str = ""
    after: str = ""
    # Where it is in the second score; removed bars stood before this one. None for the header and the parts.
    bar: int | None = None
    # The bar's number in the first score.
    old_bar: int | None = None
    # How many bars were added or removed.
    count: int = 1
    # Empty where it holds for the whole score.
    staves: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(self._words().split())

    def _words(self) -> str:
        if self.what == "bars":
            first = (self.bar if self.change == "added" else self.old_bar) or 0
            bars = name_bars(set(range(first, first + self.count)))
            return f"{bars} added: {self.after}" if self.change == "added" else f"old {bars} removed: {self.before}"
        if self.what == "transposition":
            return f"transposed by {self.after}; the rest is compared as if the first score were too"
        label = ", ".join([*self.staves, self.what])
        if self.bar:
            label = (
                f"bar {self.bar}, {label}"
                if self.old_bar == self.bar
                else f"bar {self.bar} (was {self.old_bar}), {label}"
            )
        if self.change != "changed":
            return f"{label} {self.change}: {self.before or self.after}"
        return f"{label}: {self.before} -> {self.after}"


@without_collection()
def diff_scores(before: Score, after: Score) -> list[Difference]:
    """The header, the parts, then bar by bar. Neither score is changed. Engraving and page layout are not compared."""
    old, new = CanonicalScore(before), CanonicalScore(after)
    parts = pair_parts(old, new)
    staves = [pair for a, b in parts for pair in zip(a.staves, b.staves, strict=False)]
    bars = pair_bars(old, new, staves)
    found = [d for name in CREDITS for d in _changed(name, before.credits.get(name, ""), after.credits.get(name, ""))]
    found += _part_differences(before, after, parts)
    matched = ((before.bars[i], after.bars[j]) for i, j in bars if i is not None and j is not None)
    if interval := common_interval((first.staves[a], second.staves[b]) for first, second in matched for a, b in staves):
        found.append(Difference("transposition", "added", after=interval_name(interval)))
        old = CanonicalScore(transposed(before, interval))
        bars = pair_bars(old, new, staves)
    return [*found, *_bar_differences(old, new, staves, bars)]


def describe_differences(differences: list[Difference], limit: int = 20) -> list[str]:
    return shortened(list(map(str, differences)), limit)


def _part_differences(before: Score, after: Score, pairs: list[tuple[Part, Part]]) -> Iterator[Difference]:
    old_ids, new_ids = [a.id for a, _ in pairs], [b.id for _, b in pairs]
    for part in before.parts:
        if part.id not in old_ids:
            yield Difference("part", "removed", before=_label(part), staves=(part.id,))
    for part in after.parts:
        if part.id not in new_ids:
            yield Difference("part", "added", after=_label(part), staves=(part.id,))
    if (old_order := [part.id for part in before.parts if part.id in old_ids]) != old_ids:
        yield Difference("order of parts", before=", ".join(old_order), after=", ".join(new_ids))
    for old, new in pairs:
        old_fields, new_fields = _part_fields(old), _part_fields(new)
        # The sound and the transposition go with the instrument.
        implied = ("program", "transpose") if old.instrument.name != new.instrument.name else ()
        for name in old_fields:
            if name not in implied:
                yield from _changed(name, old_fields[name], new_fields[name], staves=(new.id,))


def _label(part: Part) -> str:
    return f"{part.name} ({part.instrument.name})".strip()


def _part_fields(part: Part) -> dict[str, str]:
    instrument = part.instrument
    return {
        "name": part.name,
        "instrument": instrument.name,
        "program": "" if instrument.unpitched else str(instrument.program),
        "transpose": str([instrument.transposition.diatonic, instrument.transposition.chromatic]),
        "staves": str(len(part.clefs)),
        "strings": " ".join(instrument.strings) if part.has_tablature else "",
    }


def _changed(
    what: str, before: str, after: str, place: tuple[int, int] | None = None, staves: tuple[str, ...] = ()
) -> list[Difference]:
    if before == after:
        return []
    old_bar, bar = (place[0] + 1, place[1] + 1) if place else (None, None)
    change: Literal["changed", "added", "removed"] = "changed" if before and after else "added" if after else "removed"
    return [Difference(what, change, before, after, bar, old_bar, staves=staves)]


def _bar_differences(
    old: CanonicalScore, new: CanonicalScore, staves: list[tuple[int, int]], bars: list[Pair]
) -> Iterator[Difference]:
    matched = [(i, j) for i, j in bars if i is not None and j is not None]
    changes = {change.bars: change for change in list_changes(old, new, matched, staves)}
    staff_ids = new.score.staff_ids
    previous: BarChange | None = None
    old_next = new_next = 1
    for (is_added, is_removed), group in groupby(bars, lambda pair: (pair[0] is None, pair[1] is None)):
        run = list(group)
        olds, news = [i for i, _ in run if i is not None], [j for _, j in run if j is not None]
        if is_added:
            yield Difference("bars", "added", "", _text_of_bars(new, news), new_next, old_next, len(run))
        elif is_removed:
            yield Difference("bars", "removed", _text_of_bars(old, olds), "", new_next, old_next, len(run))
        for place in zip(olds, news, strict=False):
            if change := changes.get(place):
                yield from _sign_differences(change, previous, staff_ids, len(staves))
                yield from _field_differences(change, old.score, new.score)
                yield from _staff_differences(change, old, new, staff_ids)
            previous = change
        old_next, new_next = old_next + len(olds), new_next + len(news)


def _text_of_bars(music: CanonicalScore, indexes: list[int]) -> str:
    bars = []
    for index in indexes:
        staves = {staff_id: music.text(index, staff) for staff, staff_id in enumerate(music.score.staff_ids)}
        items = [*music.bar(index).fields.items(), *(item for item in staves.items() if item[1] != "R")]
        bars.append("; ".join(f"{name}: {value}" for name, value in items) or "R")
    text = " | ".join(bars)
    return text if len(text) <= _MOST_TEXT_OF_BARS else f"{text[:_MOST_TEXT_OF_BARS].rpartition(' ')[0]} …"


def _sign_differences(
    change: BarChange, previous: BarChange | None, staff_ids: list[str], staff_count: int
) -> Iterator[Difference]:
    """A metre, key or clef is reported where it begins to differ, and not in every bar after."""

    def signs(bar: BarChange) -> Iterator[tuple[tuple[str, str, str], str]]:
        yield ("time", str(bar.old.metre), str(bar.new.metre)), ""
        for (_, staff), old, new in bar.staves:
            yield ("key", old.key, new.key), staff_ids[staff]
            yield ("clef", old.clef, new.clef), staff_ids[staff]

    reported = set(signs(previous)) if previous else set()
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for sign, staff_id in signs(change):
        if (sign, staff_id) not in reported:
            alike[sign].append(staff_id)
    for (name, before, after), ids in alike.items():
        is_general = name == "time" or (name == "key" and len(ids) == staff_count)
        yield from _changed(name, before, after, change.bars, () if is_general else tuple(ids))


def _field_differences(change: BarChange, before: Score, after: Score) -> Iterator[Difference]:
    old, new = dict(change.old.fields), dict(change.new.fields)
    # The final barline moves with the end of the piece, so it counts only where both scores end.
    ends = [index == len(score.bars) - 1 for score, index in zip((before, after), change.bars, strict=True)]
    for score, fields in ((before, old), (after, new)):
        if all(ends) and "barline" in change.old.fields | change.new.fields:
            fields.setdefault("barline", "" if score.bars[-1].repeat_times else "final")
        elif any(ends) and fields.get("barline") == "single":
            del fields["barline"]
    for name in old | new:
        yield from _changed(name, old.get(name, ""), new.get(name, ""), change.bars)


def _staff_differences(
    change: BarChange, old: CanonicalScore, new: CanonicalScore, staff_ids: list[str]
) -> Iterator[Difference]:
    i, j = change.bars
    for (a, b), was, now in change.staves:
        what = "marks" if was.sounds() == now.sounds() else "notes"
        before, after = old.text(i, a), new.text(j, b)
        if what == "notes" and before == after:
            # The same print may mean other pitches, after a change of key, or other drums.
            before, after = old.text(i, a, sound_of), new.text(j, b, sound_of)
        yield from _changed(what, before, after, change.bars, (staff_ids[b],))
        yield from _unmodelled_differences(was.unmodelled, now.unmodelled, change.bars, staff_ids[b])


def _unmodelled_differences(
    before: tuple[Unmodelled, ...], after: tuple[Unmodelled, ...], place: tuple[int, int], staff_id: str
) -> list[Difference]:
    gone, come = (list((Counter(one) - Counter(other)).elements()) for one, other in ((before, after), (after, before)))
    in_both = {each[:2] for each in gone} & {each[:2] for each in come}

    def text(things: list[Unmodelled], others: list[Unmodelled]) -> str:
        """Names each thing, and adds its content where the other side has one of that name on that beat."""
        texts = []
        for what, beat, content in things:
            shared = {word for other in others if other[:2] == (what, beat) for word in other.content.split()}
            own = " ".join(word for word in content.split() if word not in shared) or content
            detail = f" ({own[:_MOST_DETAIL]})" if (what, beat) in in_both and own else ""
            texts.append(f"{what}{f' @{beat}' if beat else ''}{detail}")
        return ", ".join(texts)

    texts = text(gone, come), text(come, gone)
    if gone and texts[0] == texts[1]:
        texts = texts[0], f"{texts[1]}, altered"
    return _changed("other notation", *texts, place, (staff_id,))
