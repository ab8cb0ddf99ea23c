"""The MCP server: every operation as a tool, and the guide as a prompt and a resource."""

import traceback
from importlib.metadata import version
from typing import Any

import anyio
import anyio.from_thread
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.plan.problems import suggest
from scorewright.core.progress import listening
from scorewright.ingest.views.allowance import attaching_pictures
from scorewright.pipeline.operations.guide import Topic, guide
from scorewright.pipeline.registry import OPERATIONS
from scorewright.pipeline.tools import Tool, failure

# Some hosts give up on a call after 60 s, so work that can wait is left after this long.
PATIENCE_S = 20
PROMPT_NAME = "transcribe"

_INSTRUCTIONS = (
    "Turns sheet music into a MuseScore file, and edits any such file. It drafts, and you proofread; call "
    "score_guide first for the workflow and the plan language. Give absolute paths."
)
_RESOURCES: dict[str, tuple[Topic, str, str]] = {
    "scorewright://guide": ("workflow", "text/markdown", "The workflow and the plan language."),
    "scorewright://reference": ("reference", "text/markdown", "Every field and mark of a plan."),
    "scorewright://editing": ("editing", "text/markdown", "Changing, hearing and exporting any MuseScore file."),
    "scorewright://schema": ("schema", "application/schema+json", "The plan's JSON Schema."),
}

_Context = ServerRequestContext[Any]


def make_server() -> Server[Any]:
    tools = {operation.tool: Tool(operation) for operation in OPERATIONS if operation.tool}

    async def list_tools(_context: _Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing for tool in tools.values()])

    async def call_tool(context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            return failure(UsageError(f"there is no tool {params.name!r}; {suggest(params.name, tools)}"))
        return await anyio.to_thread.run_sync(_run, tools[params.name], params.arguments or {}, context)

    return Server(
        "scorewright",
        version=version("scorewright"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
        on_list_resources=_list_resources,
        on_read_resource=_read_resource,
    )


def _run(tool: Tool, arguments: dict[str, Any], context: _Context) -> types.CallToolResult:
    def tell(done: int, total: int, message: str) -> None:
        anyio.from_thread.run(context.session.report_progress, done, total, message)

    try:
        with listening(tell), attaching_pictures():
            return tool.call(arguments)
    except Exception as error:
        traceback.print_exc()
        return failure(ScorewrightError(f"{tool.name} failed through a fault in Scorewright: {error!r}"))


async def _list_prompts(_context: _Context, _params: object) -> types.ListPromptsResult:
    pages = types.PromptArgument(name="input_path", description="A PDF, an image or a folder.", required=False)
    prompt = types.Prompt(name=PROMPT_NAME, description="Turn sheet music into a MuseScore file.", arguments=[pages])
    return types.ListPromptsResult(prompts=[prompt])


async def _get_prompt(_context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != PROMPT_NAME:
        raise MCPError(types.INVALID_PARAMS, f"there is no prompt {params.name!r}; use {PROMPT_NAME}")
    pages = (params.arguments or {}).get("input_path")
    text = guide().text() + (f"\nTranscribe this: {pages}\n" if pages else "")
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
    return types.GetPromptResult(messages=[message])


async def _list_resources(_context: _Context, _params: object) -> types.ListResourcesResult:
    resources = [
        types.Resource(uri=uri, name=topic, mime_type=kind, description=description)
        for uri, (topic, kind, description) in _RESOURCES.items()
    ]
    return types.ListResourcesResult(resources=resources)


async def _read_resource(_context: _Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    if params.uri not in _RESOURCES:
        raise MCPError(types.INVALID_PARAMS, f"there is no resource {params.uri}; use {', '.join(_RESOURCES)}")
    topic, kind, _ = _RESOURCES[params.uri]
    contents = types.TextResourceContents(uri=params.uri, mime_type=kind, text=guide(topic).text())
    return types.ReadResourceResult(contents=[contents])


def serve() -> None:
    """Serve MCP over stdio, until the client closes it."""

    async def run() -> None:
        server = make_server()
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
