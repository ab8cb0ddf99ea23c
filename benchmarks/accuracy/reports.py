"""Runs as lines of text: a table of figures, what is wrong in a case, and what has changed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from benchmarks.accuracy.runs import SHARES, Measurement, Run, pooled
from scorewright.core.ranges import format_ranges

_COLUMNS = {name: max(len(name), 6) for name in (*SHARES, "undoubted right", "doubted", "same breaks", "size")}
# Of the changed lines of one case, unless all are asked for.
MOST_CHANGES = 12


def heading(title: str, width: int) -> str:
    return "  ".join([title.ljust(width), "weight", *(name.rjust(size) for name, size in _COLUMNS.items())])


def case_row(name: str, case: Measurement, width: int) -> str:
    remark = f"{case.verdict}: {'; '.join(case.faults)}" if case.faults else case.verdict
    return f"{_row(name, [case], width)}  {remark}"


def summary(run: Run, width: int) -> Iterator[str]:
    """A row for each book, and one for the whole run."""
    books = defaultdict(list)
    for case in run.cases.values():
        books[case.book].append(case)
    yield heading("book", width)
    for name, cases in [*sorted(books.items()), ("all", list(run.cases.values()))]:
        verdicts = Counter(case.verdict for case in cases)
        fit = verdicts["fit"] + verdicts["exact"]
        yield f"{_row(name, cases, width)}  {fit} of {len(cases)} fit, {verdicts['exact']} exact"


def what_is_wrong(case: Measurement) -> Iterator[str]:
    yield from map(str, case.all_differences)
    if (look := case.look) and not look.has_source_breaks:
        yield f"pages {look.pages}, lines {look.lines}; the source has {look.source_pages} and {look.source_lines}"
    if case.doubts and case.doubts.wrong_undoubted:
        yield f"wrong notes with no doubt in bars {format_ranges(case.doubts.wrong_undoubted)}"


def changes(before: Run, after: Run, most: int | None = MOST_CHANGES) -> Iterator[str]:
    """What differs in the cases that both runs have, by case and by bar."""
    shared = [name for name in after.cases if name in before.cases]
    changed = [name for name in shared if _differs(before.cases[name], after.cases[name])]
    for name in changed:
        old, new = before.cases[name], after.cases[name]
        moved = list(_moved_figures([old], [new]))
        if old.verdict != new.verdict:
            moved.append(f"{old.verdict} -> {new.verdict}")
        yield f"{name}: {', '.join(moved) or 'the same figures'}"
        yield from _shortened(list(_changed_bars(old, new)), most)
    moved = list(_moved_figures([before.cases[name] for name in shared], [after.cases[name] for name in shared]))
    yield "; ".join([f"{len(changed)} of {len(shared)} cases changed", *moved])
    if added := [name for name in after.cases if name not in before.cases]:
        yield f"Not in the earlier run: {', '.join(added)}"


def _row(name: str, cases: Collection[Measurement], width: int) -> str:
    figures = pooled(cases)
    cells = [(f"{figures[column]:.4f}" if column in figures else "-").rjust(size) for column, size in _COLUMNS.items()]
    return "  ".join([name.ljust(width), f"{sum(case.truth_notes for case in cases):6}", *cells])


def _differs(old: Measurement, new: Measurement) -> bool:
    if old.look and new.look and old.look != new.look:
        return True
    return (old.shares, old.doubts, old.all_differences) != (new.shares, new.doubts, new.all_differences)


def _moved_figures(before: Collection[Measurement], after: Collection[Measurement]) -> Iterator[str]:
    old, new = pooled(before), pooled(after)
    return (f"{name} {old[name]:.4f} -> {new[name]:.4f}" for name in new if name in old and old[name] != new[name])


def _changed_bars(old: Measurement, new: Measurement) -> Iterator[str]:
    """New faults come first, so that a shortened list does not hide them."""
    before, after = Counter(old.all_differences), Counter(new.all_differences)
    yield from (f"  new   {difference}" for difference in (after - before).elements())
    if old.doubts and new.doubts:
        unflagged = set(new.doubts.wrong_undoubted) - set(old.doubts.wrong_undoubted)
        if unflagged:
            yield f"  new   wrong notes with no doubt in bars {format_ranges(unflagged)}"
    yield from (f"  gone  {difference}" for difference in (before - after).elements())


def _shortened(lines: list[str], most: int | None) -> Iterable[str]:
    if most is None or len(lines) <= most:
        return lines
    return [*lines[:most], f"  and {len(lines) - most} more, which --wrong shows"]
