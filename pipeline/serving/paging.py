"""Keeping every reply within what a host passes on. The rest is held, and fetched with the tool `read_more`."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import anyio.to_thread
from mcp import types

from scorewright.core.errors import UsageError
from scorewright.pipeline.serving.replies import Reply, as_json, failure, json_reply, text_block
from scorewright.pipeline.serving.watch import Watch

# Hosts cut a result at 25,000 tokens or at 50,000 characters, and a passage has a token in every two characters.
MAX_CHARACTERS = 30_000
# The rest of a page is for saying how to go on.
ROOM = MAX_CHARACTERS - 1000
MAX_RESULTS_HELD = 16

READ_MORE = types.Tool(
    name="read_more",
    description="Get the next page of a result that was too long for one reply. Nothing is run again.",
    input_schema={
        "type": "object",
        "properties": {"cursor": {"type": "string", "description": "As the page before gave it."}},
        "required": ["cursor"],
        "additionalProperties": False,
    },
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)

# The keys and indexes that lead to a value.
_Place = tuple[str | int, ...]


@dataclass(frozen=True)
class _Held:
    # By cursor.
    pages: dict[str, Reply]
    # None for the report of an edit, which stays true.
    watch: Watch | None


class Pager:
    def __init__(self) -> None:
        self._held: list[_Held] = []

    def first_page(self, reply: Reply, watch: Watch | None = None) -> Reply:
        if sum(len(block.text) for block in reply.content if isinstance(block, types.TextContent)) <= MAX_CHARACTERS:
            return reply
        name = secrets.token_hex(4)
        pages = _json_pages(reply, name) if reply.structured_content else _text_pages(reply, name)
        self._held.append(_Held({_cursor(name, number): page for number, page in enumerate(pages, 1)}, watch))
        del self._held[:-MAX_RESULTS_HELD]
        return pages[0]

    async def read_more(self, arguments: dict[str, Any]) -> Reply:
        cursor = str(arguments.get("cursor", ""))[:80]
        held = next((held for held in self._held if cursor in held.pages), None)
        if held is None:
            return failure(
                UsageError(f"no page is held for the cursor {cursor!r}; give the one from the page before, unchanged")
            )
        if held.watch and (changed := await anyio.to_thread.run_sync(held.watch.changed_since_end)):
            return failure(UsageError(f"{changed[0]}: has changed since the first page; make the first call again"))
        return held.pages[cursor]


def _cursor(name: str, number: int) -> str:
    return f"{name}-{number}"


def _next_page_hint(name: str, number: int, count: int) -> str:
    return f'Page {number} of {count}. Call {READ_MORE.name} with cursor "{_cursor(name, number + 1)}" for the next.'


def _text_pages(reply: Reply, name: str) -> list[Reply]:
    pages: list[list[types.ContentBlock]] = [[]]
    used = 0
    for block in reply.content:
        if not isinstance(block, types.TextContent):
            pages[-1].append(block)
            continue
        for text in _slices(block.text, ROOM):
            if used + len(text) > ROOM:
                pages.append([])
                used = 0
            pages[-1].append(text_block(text))
            used += len(text)
    for number, page in enumerate(pages[:-1], 1):
        page.append(text_block(_next_page_hint(name, number, len(pages))))
    return [Reply(content=page, is_error=reply.is_error) for page in pages]


def _slices(text: str, length: int) -> Iterator[str]:
    """Cut the text into slices of at most `length`, at line ends where possible."""
    start = 0
    while len(text) - start > length:
        end = text.rfind("\n", start, start + length) + 1 or start + length
        yield text[start:end]
        start = end
    yield text[start:]


def _json_pages(reply: Reply, name: str) -> list[Reply]:
    """Each page is an object of the result's shape. Short fields come first; long ones go on where they ended."""
    data = reply.structured_content
    pages: list[list[tuple[_Place, Any]]] = [[]]
    used = 0
    for key in sorted(data, key=lambda key: len(as_json(data[key]))):
        for place, value in _pieces((key,), data[key]):
            size = len(as_json(value)) + _opening_size(place, pages[-1][-1][0] if pages[-1] else ())
            if pages[-1] and used + size > ROOM:
                pages.append([])
                used, size = 0, len(as_json(value)) + _opening_size(place, ())
            pages[-1].append((place, value))
            used += size
    replies = []
    for number, pieces in enumerate(pages, 1):
        page = {"status": data["status"]} | _assembled(pieces)
        if number < len(pages):
            fields = list(dict.fromkeys(place[0] for later in pages[number:] for place, _ in later))
            hint = _next_page_hint(name, number, len(pages))
            page["more"] = {"cursor": _cursor(name, number + 1), "fields": fields, "next": hint}
        replies.append(json_reply(page, is_error=reply.is_error))
    return replies


def _pieces(place: _Place, value: Any) -> Iterator[tuple[_Place, Any]]:
    """Only what would fill over half a page is taken apart."""
    if len(as_json(value)) <= ROOM // 2:
        yield place, value
    elif isinstance(value, str):
        # An escape takes up to six characters.
        yield from ((place, text) for text in _slices(value, ROOM // 12))
    else:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _pieces((*place, key), item)


def _opening_size(place: _Place, previous: _Place) -> int:
    """The length of the keys, brackets and separators that lead from the previous piece to this one."""
    shared = next((n for n, (one, other) in enumerate(zip(place, previous, strict=False)) if one != other), 0)
    return sum(len(as_json(key)) + 6 if isinstance(key, str) else 4 for key in place[shared:])


def _assembled(pieces: list[tuple[_Place, Any]]) -> Any:
    if not pieces[0][0]:
        return pieces[0][1] if len(pieces) == 1 else "".join(text for _, text in pieces)
    by_key: dict[str | int, list[tuple[_Place, Any]]] = {}
    for place, value in pieces:
        by_key.setdefault(place[0], []).append((place[1:], value))
    items = {key: _assembled(own) for key, own in by_key.items()}
    return list(items.values()) if isinstance(pieces[0][0][0], int) else items
