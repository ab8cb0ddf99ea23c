"""The pitches that the compiler worked out, for the writer of a plan to check against the page."""

from collections.abc import Collection

from scorewright.core.score.model import Event, Score


def echo_pitches(score: Score, bars: Collection[int], staff_ids: Collection[str] | None = None) -> list[str]:
    """One line a staff and bar, with every sharp and flat spelt out and voices parted by |."""
    lines = []
    for number in sorted(number for number in bars if number <= len(score.bars)):
        for staff_id, staff_bar in zip(score.staff_ids, score.bars[number - 1].staves, strict=True):
            voices = [" ".join(_pitches(event) for event in events if event.notes) for events in staff_bar.voices]
            if any(voices) and (staff_ids is None or staff_id in staff_ids):
                lines.append(f"{number} {staff_id}: {' | '.join(voices)}")
    return lines


def _pitches(event: Event) -> str:
    names = [note.drum.name if note.drum else note.name for note in event.notes]
    return names[0] if len(names) == 1 else f"[{' '.join(names)}]"
