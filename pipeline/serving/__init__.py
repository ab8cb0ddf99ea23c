"""What the MCP server adds to an operation: work that outlasts a call, and results of bounded size."""
