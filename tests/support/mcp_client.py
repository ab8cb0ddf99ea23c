"""The server as a client starts it."""

import anyio
import mcp

from scorewright.pipeline.operations.setup import mcp_config
from scorewright.pipeline.serving.server import make_server


def converse(conversation, *server_options, **options):
    server = mcp_config().server
    return _converse(
        conversation, mcp.StdioServerParameters(**server | {"args": [*server["args"], *server_options]}), options
    )


def converse_in_process(conversation, **server_options):
    """Quicker, and the test can reach into the server."""
    return _converse(conversation, make_server(**server_options), {})


async def until_complete(client, name, arguments):
    """Calls again as an agent would."""
    with anyio.fail_after(120):
        while status_of(reply := await client.call_tool(name, arguments)) == "incomplete":
            pass
    return reply


async def until(condition):
    with anyio.fail_after(120):
        while not condition():
            await anyio.sleep(0.01)


def status_of(reply):
    return (reply.structured_content or {}).get("status")


def _converse(conversation, server, options):
    async def run():
        async with mcp.Client(server, **options) as client:
            return await conversation(client)

    return anyio.run(run)
