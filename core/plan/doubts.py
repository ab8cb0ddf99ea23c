"""Adding doubts to a plan's bars, and taking them out once they are settled."""

import re
from typing import Any

from scorewright.core.language.marks import MARK
from scorewright.core.language.text import QUOTED
from scorewright.core.plan.patching import Entry
from scorewright.core.plan.schema import PlanBar

# Syllables and other marks are matched too, so that nothing is found inside their quotes.
_MARK_OR_SYLLABLE = re.compile(rf"{MARK}|{QUOTED}", re.DOTALL)


def add_doubt(entry: Entry, top_staff_id: str, text: str) -> None:
    """On the top staff, after any doubt that it has."""
    doubts = entry.get("doubt") or {}
    doubts = {top_staff_id: doubts} if isinstance(doubts, str) else doubts
    entry["doubt"] = doubts | {top_staff_id: "; ".join(filter(None, [doubts.get(top_staff_id), text]))}


def without_doubts(entry: Entry) -> Entry:
    return {
        key: value if key in PlanBar.model_fields else _without_marks(value)
        for key, value in entry.items()
        if key != "doubt"
    }


def _without_marks(voices: Any) -> Any:
    if isinstance(voices, list):
        return [_without_marks(voice) for voice in voices]
    if not isinstance(voices, str):
        return voices
    return _MARK_OR_SYLLABLE.sub(lambda found: "" if found[0].startswith("!doubt") else found[0], voices).strip()
