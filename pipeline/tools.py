"""An operation as an MCP tool: its signature is the schema, and its result or failure is text for the agent."""

import inspect
import json
from base64 import b64encode
from collections.abc import Callable
from mimetypes import guess_type
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import docstring_parser
from mcp import types
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from scorewright.core.documents import parse_document
from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.plan.problems import suggest
from scorewright.pipeline.operations.results import Pictures, Prose, Result
from scorewright.pipeline.registry import DOCUMENT_TYPES, Operation


class _TerseSchema(GenerateJsonSchema):
    """An agent pays for the schema on every turn, so it has no titles, and says "optional" only by `required`."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


class Tool:
    def __init__(self, operation: Operation) -> None:
        assert operation.tool
        self.name, self.function = operation.tool, operation.load()
        doc, hints = docstring_parser.parse(self.function.__doc__ or ""), get_type_hints(self.function)
        helps = {parameter.arg_name: " ".join((parameter.description or "").split()) for parameter in doc.params}
        fields: dict[str, Any] = {
            name: (
                _lenient(hints[name]),
                Field(... if p.default is p.empty else p.default, description=helps.get(name)),
            )
            for name, p in inspect.signature(self.function).parameters.items()
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self.arguments = create_model(self.name, __config__=config, **fields)
        schema = self.arguments.model_json_schema(schema_generator=_TerseSchema)
        del schema["title"]
        self.listing = types.Tool(
            name=self.name,
            description=" ".join((doc.description or "").split()),
            input_schema=schema,
            annotations=types.ToolAnnotations(read_only_hint=operation.read_only, open_world_hint=False),
        )

    def call(self, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            return _reply(self.function(**self._checked(arguments)))
        except ScorewrightError as error:
            return failure(error)
        except OSError as error:
            return failure(ScorewrightError.from_os_error(error))

    def _checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(self.arguments.model_validate(arguments))
        except ValidationError as error:
            causes = {str(detail["loc"][0]): detail for detail in error.errors()}
            details = [
                f"{name}: unknown argument; {suggest(name, self.arguments.model_fields)}"
                if detail["type"] == "extra_forbidden"
                else f"{name}: {detail['msg']}"
                for name, detail in causes.items()
            ]
            raise UsageError(f"{self.name}: nothing was done, because of these arguments", details) from None


def _lenient(hint: Any) -> Any:
    """Agents give one item for a list, a list for "1,2", an object as JSON text, and paths with ~."""
    kinds = [hint, *get_args(hint)]
    before: Callable[[Any], Any] | None = None
    if hint in DOCUMENT_TYPES:
        before = _as_object
    elif any(get_origin(kind) is list for kind in kinds):
        before = _as_list
    elif str in kinds:
        before = _as_text
    return Annotated[hint, *([BeforeValidator(before)] if before else []), AfterValidator(_expanded)]


def _as_object(value: Any) -> Any:
    return parse_document(value, "the argument") if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list) else value


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    return value.expanduser().absolute() if isinstance(value, Path) else value


def _reply(result: Result) -> types.CallToolResult:
    if isinstance(result, Prose):
        return types.CallToolResult(content=[_text(result.text())])
    if not isinstance(result, Pictures):
        text = result.as_json()
        return types.CallToolResult(
            content=[_text(text)], structured_content=json.loads(text), is_error=bool(result.failure)
        )
    content: list[types.ContentBlock] = []
    for picture in result.pictures:
        data, kind = b64encode(picture.path.read_bytes()).decode(), guess_type(picture.path)[0] or "image/png"
        content += [_text(picture.caption), types.ImageContent(type="image", data=data, mime_type=kind)]
    return types.CallToolResult(content=content + [_text(result.note)] * bool(result.note))


def failure(error: ScorewrightError) -> types.CallToolResult:
    return types.CallToolResult(content=[_text("\n".join([str(error), *error.details]))], is_error=True)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text.encode(errors="backslashreplace").decode())
