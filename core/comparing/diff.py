"""How two scores differ as music. Parts and bars are matched first, so one inserted bar is one difference."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from typing import Literal

from scorewright.core.comparing.alignment import Features, Pair, align, likeness
from scorewright.core.comparing.canonical import StaffDigest, bar_fields, digest_staves
from scorewright.core.memory import without_collection
from scorewright.core.rules.transposing import common_interval, interval_name, transposed
from scorewright.core.score.model import CREDITS, Part, Score, Unmodelled

# Two parts are one where their likeness in music, name and instrument adds up to this.
_MUSIC_WEIGHT, _NAME_WEIGHT, _INSTRUMENT_WEIGHT, _SAME_PART = 2.0, 1.0, 0.5, 0.5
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
            bars = f"bar {first}" if self.count == 1 else f"bars {first}-{first + self.count - 1}"
            return f"{'old ' * (self.change == 'removed')}{bars} {self.change}: {self.before or self.after}"
        if self.what == "transposition":
            return f"transposed by {self.after}; the rest is compared as if the first score were too"
        place = [f"bar {self.bar}{f' (was {self.old_bar})' * (self.old_bar != self.bar)}"] * bool(self.bar)
        label = ", ".join([*place, *self.staves, self.what])
        if self.change != "changed":
            return f"{label} {self.change}: {self.before or self.after}"
        return f"{label}: {self.before} -> {self.after}"


@without_collection()
def diff_scores(before: Score, after: Score) -> list[Difference]:
    """The header, the parts, then bar by bar. Neither score is changed. Engraving and page layout are not compared."""
    old, new = _Side(before), _Side(after)
    parts = _pair_parts(old, new)
    staves = [pair for a, b in parts for pair in zip(a.staves, b.staves, strict=False)]
    bars = align(old.bar_features([a for a, _ in staves]), new.bar_features([b for _, b in staves]))
    matched = ((before.bars[i], after.bars[j]) for i, j in bars if i is not None and j is not None)
    interval = common_interval((first.staves[a], second.staves[b]) for first, second in matched for a, b in staves)
    moved = [Difference("transposition", "added", after=interval_name(interval))] if interval else []
    if interval:
        old = _Side(transposed(before, interval))
        bars = align(old.bar_features([a for a, _ in staves]), new.bar_features([b for _, b in staves]))
    credits = (_changed(name, before.credits.get(name, ""), after.credits.get(name, "")) for name in CREDITS)
    return [
        *(difference for found in credits for difference in found),
        *_part_differences(before, after, parts),
        *moved,
        *_bar_differences(old, new, staves, bars),
    ]


def describe_differences(differences: list[Difference], limit: int = 20) -> list[str]:
    """A line for each of the first `limit`, and one that counts the rest."""
    rest = len(differences) - limit
    return [*map(str, differences[:limit]), *[f"and {rest:,} more"] * (rest > 0)]


class _Side:
    def __init__(self, score: Score) -> None:
        self.score, self.staves, self.ids = score, digest_staves(score), score.staff_ids

    @cached_property
    def fields(self) -> list[dict[str, str]]:
        return [bar_fields(bar, bar is self.score.bars[-1]) for bar in self.score.bars]

    def part_features(self, part: Part) -> Features:
        return frozenset(tuple(bar.notes) for staff in part.staves for bar in self.staves[staff] if bar.notes)

    def bar_features(self, staves: list[int]) -> list[Features]:
        """Rhythm and pitch count apart, so that a transposed bar is still like itself."""
        found: list[Features] = []
        for index, bar in enumerate(self.score.bars):
            features: list[Hashable] = [bar.length, *self.fields[index].items()]
            for n, staff in enumerate(staves):
                digest = self.staves[staff][index]
                features += [(n, digest.text), (n, "key", digest.key), (n, "clef", digest.clef)]
                features += [(n, onset, fact) for onset, length, pitch, _ in digest.notes for fact in (length, pitch)]
            found.append(frozenset(map(hash, features)))
        return found

    def text_of_bars(self, indexes: list[int]) -> str:
        bars = []
        for index in indexes:
            texts = [f"{name}: {value}" for name, value in self.fields[index].items()]
            texts += [
                f"{id_}: {bars_[index].text}"
                for id_, bars_ in zip(self.ids, self.staves, strict=True)
                if bars_[index].text != "R"
            ]
            bars.append("; ".join(texts) or "R")
        text = " | ".join(bars)
        return text if len(text) <= _MOST_TEXT_OF_BARS else f"{text[:_MOST_TEXT_OF_BARS].rpartition(' ')[0]} …"


def _pair_parts(old: _Side, new: _Side) -> list[tuple[Part, Part]]:
    """In the order of the second score."""
    olds, news = old.score.parts, new.score.parts
    old_music, new_music = list(map(old.part_features, olds)), list(map(new.part_features, news))
    weights = {
        (i, j): _MUSIC_WEIGHT * likeness(old_music[i], new_music[j])
        + _NAME_WEIGHT * (bool(a.name) and a.name == b.name)
        + _INSTRUMENT_WEIGHT * (a.instrument.name == b.instrument.name)
        for (i, a), (j, b) in product(enumerate(olds), enumerate(news))
    }
    source: dict[int, int] = {}
    for i, j in sorted(weights, key=lambda pair: (-weights[pair], abs(pair[0] - pair[1]))):
        # A part that has only its place in common was given another instrument, if it has kept some of its rhythm.
        is_same = weights[i, j] >= _SAME_PART or (i == j and _rhythms(old_music[i]) & _rhythms(new_music[j]))
        if is_same and j not in source and i not in source.values():
            source[j] = i
    return [(olds[i], news[j]) for j, i in sorted(source.items())]


def _rhythms(music: Features) -> set[Hashable]:
    return {tuple(note[:2] for note in notes) for notes in music if isinstance(notes, tuple)}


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
        "program": str(instrument.program) * (not instrument.unpitched),
        "transpose": str([instrument.transposition.diatonic, instrument.transposition.chromatic]),
        "staves": str(len(part.clefs)),
        "strings": " ".join(instrument.strings) if any(clef.sign == "TAB" for clef in part.clefs) else "",
    }


def _changed(
    what: str, before: str, after: str, place: tuple[int, int] | None = None, staves: tuple[str, ...] = ()
) -> list[Difference]:
    if before == after:
        return []
    old_bar, bar = (place[0] + 1, place[1] + 1) if place else (None, None)
    change: Literal["changed", "added", "removed"] = "changed" if before and after else "added" if after else "removed"
    return [Difference(what, change, before, after, bar, old_bar, staves=staves)]


def _bar_differences(old: _Side, new: _Side, staves: list[tuple[int, int]], bars: list[Pair]) -> Iterator[Difference]:
    # A metre, key or clef that differs is reported where it begins to, and not in every bar after.
    in_force: dict[tuple[str, int], tuple[str, str]] = {}
    old_next = new_next = 1
    for (is_added, is_removed), group in groupby(bars, lambda pair: (pair[0] is None, pair[1] is None)):
        run = list(group)
        olds, news = [i for i, _ in run if i is not None], [j for _, j in run if j is not None]
        if is_added:
            yield Difference("bars", "added", "", new.text_of_bars(news), new_next, old_next, len(run))
        elif is_removed:
            yield Difference("bars", "removed", old.text_of_bars(olds), "", new_next, old_next, len(run))
        for place in zip(olds, news, strict=False):
            yield from _sign_differences(old, new, staves, place, in_force)
            old_fields, new_fields = _comparable_fields(old, new, place)
            for name in old_fields | new_fields:
                yield from _changed(name, old_fields.get(name, ""), new_fields.get(name, ""), place)
            for a, b in staves:
                yield from _staff_differences(old.staves[a][place[0]], new.staves[b][place[1]], place, new.ids[b])
                was, now = old.score.bars[place[0]].staves[a], new.score.bars[place[1]].staves[b]
                yield from _unmodelled_differences(was.unmodelled, now.unmodelled, place, new.ids[b])
        old_next, new_next = old_next + len(olds), new_next + len(news)


def _comparable_fields(old: _Side, new: _Side, place: tuple[int, int]) -> tuple[dict[str, str], dict[str, str]]:
    """The final barline moves with the end of the piece, so it counts only where both scores end."""
    fields = dict(old.fields[place[0]]), dict(new.fields[place[1]])
    ends = [index == len(side.score.bars) - 1 for side, index in zip((old, new), place, strict=True)]
    if all(ends) and any("barline" in each for each in fields):
        for side, each in zip((old, new), fields, strict=True):
            each.setdefault("barline", "" if side.score.bars[-1].repeat_times else "final")
    elif any(ends):
        for each in fields:
            if each.get("barline") == "single":
                del each["barline"]
    return fields


def _unmodelled_differences(
    before: tuple[Unmodelled, ...], after: tuple[Unmodelled, ...], place: tuple[int, int], staff_id: str
) -> list[Difference]:
    gone, come = (list((Counter(one) - Counter(other)).elements()) for one, other in ((before, after), (after, before)))
    in_both = {each[:2] for each in gone} & {each[:2] for each in come}

    def text(things: list[Unmodelled], others: list[Unmodelled]) -> str:
        """With their content only where the name and the beat do not tell them from the others."""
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


def _sign_differences(
    old: _Side,
    new: _Side,
    staves: list[tuple[int, int]],
    place: tuple[int, int],
    in_force: dict[tuple[str, int], tuple[str, str]],
) -> Iterator[Difference]:
    signs = {("time", 0): (str(old.score.bars[place[0]].metre), str(new.score.bars[place[1]].metre))}
    for a, b in staves:
        first, second = old.staves[a][place[0]], new.staves[b][place[1]]
        signs |= {("key", b): (first.key, second.key), ("clef", b): (first.clef, second.clef)}
    alike: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (name, staff), values in signs.items():
        if in_force.get((name, staff)) != values:
            alike[name, *values] += [] if name == "time" else [new.ids[staff]]
    in_force.update(signs)
    for (name, before, after), ids in alike.items():
        is_general = name == "key" and len(ids) == len(staves)
        yield from _changed(name, before, after, place, () if is_general else tuple(ids))


def _staff_differences(old: StaffDigest, new: StaffDigest, place: tuple[int, int], staff_id: str) -> list[Difference]:
    if old.notes == new.notes:
        return _changed("marks", old.text, new.text, place, (staff_id,))
    # The same print may mean other pitches, after a change of key, or other drums.
    if old.text == new.text:
        return _changed("notes", old.text_with_every_sound(), new.text_with_every_sound(), place, (staff_id,))
    return _changed("notes", old.text, new.text, place, (staff_id,))
