"""An operation as an MCP tool: its signature is the schema, and its result or failure is text for the agent."""

import inspect
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import docstring_parser
from mcp import types
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from scorewright.core.cautions import collecting_cautions
from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.progress import raise_if_cancelled
from scorewright.core.storage.documents import parse_document
from scorewright.core.verbose import stage
from scorewright.ingest.views.allowance import attaching_pictures
from scorewright.pipeline.registry import DOCUMENT_TYPES, Operation
from scorewright.pipeline.serving.passage_pages import read_passage_page
from scorewright.pipeline.serving.replies import Reply, failure, reply_with, with_remarks

# Results that are cut where the music allows. `Pager` cuts any other.
_PAGED = {"read_passage": read_passage_page}
_call_numbers = count(1)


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
        self.name, function = operation.tool, operation.load()
        self._function = _PAGED.get(self.name, function)
        self.is_repeatable = operation.effect != "edits"
        doc, hints = docstring_parser.parse(function.__doc__ or ""), get_type_hints(function)
        helps = {parameter.arg_name: " ".join((parameter.description or "").split()) for parameter in doc.params}
        fields: dict[str, Any] = {
            name: (
                Annotated[hints[name], BeforeValidator(partial(_as_meant, hints[name])), AfterValidator(_expanded)],
                Field(... if p.default is p.empty else p.default, description=helps.get(name)),
            )
            for name, p in inspect.signature(function).parameters.items()
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self.arguments = create_model(self.name, __config__=config, **fields)
        schema = self.arguments.model_json_schema(schema_generator=_TerseSchema)
        del schema["title"]
        self.listing = types.Tool(
            name=self.name,
            description=" ".join((doc.description or "").split()),
            input_schema=schema,
            annotations=types.ToolAnnotations(read_only_hint=operation.effect == "reads", open_world_hint=False),
        )

    def run(self, checked: dict[str, Any]) -> Reply:
        try:
            raise_if_cancelled()
            call = stage(self.name, subfolder=f"{next(_call_numbers):03}-{self.name}")
            with call, attaching_pictures(), collecting_cautions() as cautions:
                return with_remarks(reply_with(self._function(**checked)), cautions, {"cautions": cautions})
        except ScorewrightError as error:
            return failure(error)
        except OSError as error:
            return failure(ScorewrightError.from_os_error(error))

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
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


def _as_meant(hint: Any, value: Any) -> Any:
    """Agents give an object as JSON text, one item for a list, and a list for "1,2"."""
    kinds = [hint, *get_args(hint)]
    if hint in DOCUMENT_TYPES:
        return parse_document(value, "the argument") if isinstance(value, str) else value
    if any(get_origin(kind) is list for kind in kinds):
        return [value] if isinstance(value, str) else value
    return ",".join(map(str, value)) if str in kinds and isinstance(value, list) else value


def _expanded(value: Any) -> Any:
    """Agents also give paths with ~."""
    if isinstance(value, list):
        return [_expanded(item) for item in value]
    return value.expanduser().absolute() if isinstance(value, Path) else value
