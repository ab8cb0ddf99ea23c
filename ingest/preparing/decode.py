"""Inspecting, copying and decoding a file of any type. These run in a worker, and import only the decoder needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from scorewright.core.storage.files import file_digest
from scorewright.ingest.records.manifest import Source
from scorewright.ingest.sources.files import file_type, portable_name

if TYPE_CHECKING:
    from scorewright.ingest.sources.source_page import SourcePage


def inspect_source(path: Path, password: str | None) -> Source:
    """What the file's headers say. `original` is left for the caller."""
    kind = file_type(path)
    if kind == "pdf":
        from scorewright.ingest.sources import pdf_file

        page_count, locked = pdf_file.count_pages(path, str(path), password)
    else:
        from scorewright.ingest.sources import raster

        page_count, locked = raster.count_pages(path, str(path)), False
    return Source(portable_name(path), "", file_digest(path), kind, page_count, locked)


def copy_source(path: Path, source: Source, numbers: set[int], password: str | None, target: Path) -> None:
    """Write these pages alone to `target`. Blank ones hold the places of those before them that are left out."""
    if source.type == "pdf":
        from scorewright.ingest.copies.pdf import copy_pdf

        copy_pdf(path, source.name, numbers, password, target)
    else:
        from scorewright.ingest.copies.picture import copy_picture

        copy_picture(path, source.name, numbers, target)


def read_source_page(path: Path, source: Source, number: int, password: str | None) -> "SourcePage":
    name = source.name if source.page_count == 1 else f"{source.name} page {number}"
    if source.type == "pdf":
        from scorewright.ingest.sources import pdf

        return pdf.read_page(path, name, number, password)
    from scorewright.ingest.sources import raster

    return raster.read_page(path, name, number)
