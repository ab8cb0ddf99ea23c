"""A score's file as it was before the editor saved over it."""

import hashlib
import os
from pathlib import Path

from scorewright.core.progress import cancelled_by
from scorewright.core.storage.archive import is_archive, read_archive
from scorewright.core.storage.files import digest, hidden_folder, replacing, write_atomically

# What MuseScore rewrites when a person only looks at a score.
_NOT_THE_SCORE = ("Thumbnails/", "viewsettings.json")


class Snapshot:
    def __init__(self, path: Path) -> None:
        self.path, self.content, self._status = path, path.read_bytes(), path.stat()

    def put_back(self) -> None:
        # Taking back our own save is no new work, so a cancellation does not stop it.
        with cancelled_by(None), replacing(self.path) as temporary:
            temporary.write_bytes(self.content)
            os.utime(temporary, ns=(self._status.st_atime_ns, self._status.st_mtime_ns))

    def keep_aside(self) -> Path:
        name = f"{self.path.stem}.{digest(self.content)[:8]}{self.path.suffix}"
        write_atomically(aside := hidden_folder(self.path.parent) / name, self.content, like=self.path)
        return aside


def digest_of_score(path: Path) -> str:
    """The same for two saves of one score."""
    members = read_archive(path) if is_archive(path) else {"": path.read_bytes()}
    total = hashlib.sha256()
    for name in sorted(members):
        if not any(word in name for word in _NOT_THE_SCORE):
            total.update(hashlib.sha256(members[name]).digest())
    return total.hexdigest()
