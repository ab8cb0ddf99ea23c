from contextlib import contextmanager

from scorewright.core.storage.files import write_atomically
from scorewright.editor.mscx.file import load_file


@contextmanager
def editing_mscz(path):
    """Change a score's XML as another program would: with no lock and no history."""
    file = load_file(path)
    yield file.root
    write_atomically(path, file.packed())
