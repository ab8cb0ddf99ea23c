"""Throwaway copies of a score, changed for one export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scorewright.core.storage.files import write_atomically
from scorewright.editor.mscx.elements.staves import score_of
from scorewright.editor.mscx.elements.walk import Element
from scorewright.editor.mscx.file import ScoreFile
from scorewright.editor.mscx.linked.scores import drop_linked_parts, drop_multirests
from scorewright.editor.outputs.building.style import set_style


@contextmanager
def changed_copy(mscz: Path, copy: Path, style: dict[str, float]) -> Iterator[Element]:
    """Yield the root of the full score alone, without its linked parts, and then save it as `copy`."""
    file = ScoreFile(mscz)
    with file.lending_root() as root:
        drop_linked_parts(root)
        drop_multirests(score_of(root))
        yield root
    write_atomically(copy, file.packed())
    set_style(copy, style)
