"""Reading the JSON objects that people and agents write, and the versioned records that we keep."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scorewright.core.errors import InputError

# The plan of a whole opera is under 10 MB.
MAX_DOCUMENT_BYTES = 50_000_000


def read_document_file(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path}: is past the limit of {MAX_DOCUMENT_BYTES // 10**6} MB; split it by movement")
        return parse_document(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None


def parse_document(content: bytes | str, name: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            keys = [key for key, _ in pairs]
            repeated = next(key for key in keys if keys.count(key) > 1)
            where = f" in bar {members['bar']}" if "bar" in members else ""
            raise InputError(f"{name}: {repeated!r} stands twice{where}; keep one, or give voices as a list")
        return members

    try:
        document = json.loads(content, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        near = error.doc[max(0, error.pos - 20) : error.pos + 20]
        raise InputError(
            f"{name}: not JSON at line {error.lineno}, column {error.colno} ({error.msg}), near {near!r}; mend it there"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: not Unicode text; save it as UTF-8 JSON") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name}: nested too deeply, or holds an endless number; check that it is the right file"
        ) from None
    if not isinstance(document, dict):
        raise InputError(f'{name}: expected one JSON object, such as {{"bars": [...]}}')
    return document


@contextmanager
def reading_record(path: Path, newest: int, remedy: str, version_key: str = "version") -> Iterator[dict[str, Any]]:
    """Yield a record's fields. If the block cannot make sense of them, the record is refused as damaged."""
    try:
        record = json.loads(path.read_bytes())
        refuse_newer(path, int(record[version_key]), newest)
        yield record
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: is damaged; {remedy}") from error


def refuse_newer(path: Path, version: object, newest: int) -> None:
    if isinstance(version, int) and version > newest:
        raise InputError(f"{path}: is version {version}, from a newer Scorewright; upgrade Scorewright to open it")
