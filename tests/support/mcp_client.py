"""The server as a client starts it."""

import anyio
import mcp

from scorewright.pipeline.operations.setup import mcp_config


def converse(conversation, **options):
    async def run():
        async with mcp.Client(mcp.StdioServerParameters(**mcp_config().server), **options) as client:
            return await conversation(client)

    return anyio.run(run)
