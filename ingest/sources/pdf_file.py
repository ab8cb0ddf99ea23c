"""Opening a PDF, checking its password, and counting its pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pymupdf

from scorewright.core.errors import InputError
from scorewright.ingest.sources.files import PasswordError

_MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
_TAIL_BYTES = 4096


def count_pages(path: Path, name: str, password: str | None) -> tuple[int, bool]:
    """The number of pages, and whether they need a password."""
    with opened(path, name, password) as (document, locked):
        # Many whole files need their index rebuilt; one that also lacks its last line has lost its end.
        if not document.page_count or (document.is_repaired and not _has_ending(path)):
            raise InputError(f"{name} is damaged or incomplete; download or copy it again")
        return document.page_count, locked


@contextmanager
def opened(path: Path, name: str, password: str | None) -> Iterator[tuple[pymupdf.Document, bool]]:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(path, filetype="pdf") as document:
            locked = bool(document.needs_pass)
            if locked and not password:
                raise PasswordError(f"{name} needs a password; give it with --password")
            if locked and not document.authenticate(password):
                raise PasswordError(f"{name} does not open with that password; check it and try again")
            yield document, locked
    except _MUPDF_ERRORS as error:
        raise InputError(f"{name} is damaged or incomplete ({error}); download or copy it again") from error
    finally:
        # Decoded scans would otherwise pile up in MuPDF's cache over a long book.
        pymupdf.TOOLS.store_shrink(100)


def _has_ending(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return b"%%EOF" in file.read()
