"""What was changed between two states of a score. Saving it again in MuseScore changes nothing."""

import tempfile
from pathlib import Path

from scorewright.core.comparing.diff import describe_differences, diff_scores
from scorewright.core.errors import MissingProgramError, ProgramError, ScorewrightError
from scorewright.core.storage.files import hidden_folder
from scorewright.core.wording import shortened
from scorewright.editor.edits.history.settings import describe_settings, settings_of
from scorewright.editor.mscx.document import read_mscz
from scorewright.editor.musescore.locate import find_musescore

_MOST_LINES = 30
_UNSURE = "no MuseScore here opens the score, so what a mere save rewrote may be among these"


def changes_between(old: bytes, new: bytes, score: Path) -> list[str]:
    """A line for each change; none if both are the same score."""
    if old == new:
        return []
    # Beside the score, because a Flatpak or Snap cannot see our /tmp.
    with tempfile.TemporaryDirectory(dir=hidden_folder(score.parent)) as scratch:
        before, after = (Path(scratch, f"{name}{score.suffix}") for name in ("before", "after"))
        before.write_bytes(old)
        after.write_bytes(new)
        try:
            return _changes(before, after)
        except ScorewrightError as error:
            return [f"it cannot be compared: {str(error).removeprefix(f'{after}: ').removeprefix(f'{before}: ')}"]


def _changes(before: Path, after: Path) -> list[str]:
    old, new = settings_of(before), settings_of(after)
    if old == new:
        return []
    doubts = []
    try:
        # MuseScore fills in defaults and reorders what we wrote, and may do more on a second save.
        if (old := settings_of(saved := _resaved(before))) == new:
            return []
        new = settings_of(_resaved(after))
        if old == new or (old := settings_of(_resaved(saved))) == new:
            return []
    except (MissingProgramError, ProgramError):
        old, new, doubts = settings_of(before), settings_of(after), [_UNSURE]
    music = describe_differences(diff_scores(read_mscz(before), read_mscz(after)), _MOST_LINES)
    others = describe_settings(old, new, with_bars=not music)
    return [*music, *shortened(others, _MOST_LINES), *doubts]


def _resaved(path: Path) -> Path:
    return find_musescore().convert(path, path.with_name(f"{path.stem}-saved.mscz"), strict=False)[0]
