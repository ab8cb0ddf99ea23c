"""What a tool sends back."""

import json
from base64 import b64encode
from mimetypes import guess_type
from typing import Any

from mcp import types

from scorewright.core.errors import ScorewrightError
from scorewright.pipeline.results import Pictures, Prose, Result

Reply = types.CallToolResult


def reply_with(result: Result) -> Reply:
    if isinstance(result, Prose):
        return Reply(content=[text_block(result.text())])
    if not isinstance(result, Pictures):
        return json_reply(json.loads(result.as_json()), is_error=bool(result.failure))
    content: list[types.ContentBlock] = []
    for picture in result.pictures:
        data, kind = b64encode(picture.path.read_bytes()).decode(), guess_type(picture.path)[0] or "image/png"
        content += [text_block(picture.caption), types.ImageContent(type="image", data=data, mime_type=kind)]
    if result.note:
        content.append(text_block(result.note))
    return Reply(content=content)


def json_reply(data: dict[str, Any], *, is_error: bool = False) -> Reply:
    return Reply(content=[text_block(as_json(data))], structured_content=data, is_error=is_error)


def failure(error: ScorewrightError) -> Reply:
    return Reply(content=[text_block("\n".join([str(error), *error.details]))], is_error=True)


def as_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)


def text_block(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text.encode(errors="backslashreplace").decode())


def with_remarks(reply: Reply, lines: list[str], fields: dict[str, Any]) -> Reply:
    """Add `fields` to a reply in JSON, or `lines` to any other."""
    if not lines:
        return reply
    if reply.structured_content is None:
        return Reply(content=[*reply.content, *map(text_block, lines)], is_error=reply.is_error)
    return json_reply(reply.structured_content | fields, is_error=reply.is_error)
