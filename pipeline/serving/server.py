"""The MCP server: every operation as a tool, and the guide as a prompt and a resource."""

import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from math import inf
from typing import Annotated

import anyio
from cyclopts import Parameter
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from scorewright.core.errors import ScorewrightError, UsageError
from scorewright.core.plan.schema_errors import suggest
from scorewright.core.verbose import verbose_run
from scorewright.pipeline.operations.setup import Topic, guide
from scorewright.pipeline.registry import OPERATIONS
from scorewright.pipeline.serving.jobs import Jobs
from scorewright.pipeline.serving.paging import READ_MORE, Pager
from scorewright.pipeline.serving.replies import Reply, failure
from scorewright.pipeline.serving.tools import Tool

# Some hosts give up on a call after 30 s, and `editor-connect` waits for 20.
PATIENCE_S = 25.0
# Hosts follow SIGTERM with SIGKILL after about 2 s.
LAST_WAIT_S = 1.5
PROMPT_NAME = "transcribe"

_INSTRUCTIONS = (
    "Turns sheet music into a MuseScore file, and edits any such file. It drafts, and you proofread; call "
    "score_guide first for the workflow and the plan language. Give absolute paths. If a status is "
    "incomplete, do as its `next` says."
)
_RESOURCES: dict[str, tuple[Topic, str, str]] = {
    "scorewright://guide": ("workflow", "text/markdown", "The workflow and the plan language."),
    "scorewright://reference": ("reference", "text/markdown", "Every field and mark of a plan."),
    "scorewright://editing": ("editing", "text/markdown", "Changing, hearing and exporting any MuseScore file."),
    "scorewright://schema": ("schema", "application/schema+json", "The plan's JSON Schema."),
}

_Context = ServerRequestContext[Jobs]


def make_server(patience: float = PATIENCE_S, *, owns_process: bool = False) -> Server[Jobs]:
    tools, pager = {operation.tool: Tool(operation) for operation in OPERATIONS if operation.tool}, Pager()

    @asynccontextmanager
    async def lifespan(_server: Server[Jobs]) -> AsyncIterator[Jobs]:
        """On leaving, the work that is still going on is cancelled and waited for."""
        async with anyio.create_task_group() as work, anyio.create_task_group() as signals:
            jobs = Jobs(work, patience)
            if owns_process and sys.platform != "win32":
                signals.start_soon(_end_work_on_sigterm, jobs)
            try:
                yield jobs
            finally:
                jobs.cancel_all()
                signals.cancel_scope.cancel()

    async def list_tools(_context: _Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*(tool.listing for tool in tools.values()), READ_MORE])

    async def call_tool(context: _Context, params: types.CallToolRequestParams) -> Reply:
        if params.name == READ_MORE.name:
            return await pager.read_more(params.arguments or {})
        try:
            if (tool := tools.get(params.name)) is None:
                raise UsageError(f"there is no tool {params.name!r}; {suggest(params.name, tools)}")
            arguments = tool.checked(params.arguments or {})
        except ScorewrightError as error:
            return pager.first_page(failure(error))
        reply, watch = await context.lifespan_context.answer(tool, arguments, context.session.report_progress)
        return pager.first_page(reply, watch if tool.is_repeatable else None)

    return Server(
        "scorewright",
        version=version("scorewright"),
        instructions=_INSTRUCTIONS,
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
        on_list_resources=_list_resources,
        on_read_resource=_read_resource,
    )


async def _end_work_on_sigterm(jobs: Jobs) -> None:
    """MuseScore and Audiveris run in sessions of their own, and would outlive the server."""
    with anyio.open_signal_receiver(signal.SIGTERM) as signals:
        await anext(signals)
    jobs.cancel_all()
    with anyio.move_on_after(LAST_WAIT_S):
        await jobs.wait_for_all()
    signal.raise_signal(signal.SIGTERM)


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


def serve(*, patience: float = PATIENCE_S, verbose: Annotated[bool, Parameter(negative=())] = False) -> None:
    """Serve MCP over stdio, until the client closes it.

    Args:
        patience: The seconds after which a call answers `incomplete`, while its work goes on.
        verbose: Log what runs to stderr, and keep each call's overlays and intermediate files.
    """
    if not 0 < patience < inf:
        raise UsageError(f"--patience is {patience:g}; give a number of seconds below the host's time limit")

    async def run() -> None:
        server = make_server(patience, owns_process=True)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    with verbose_run("mcp") if verbose else nullcontext():
        anyio.run(run)
