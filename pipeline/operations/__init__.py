"""Each operation is one typed function with a typed result; the command line and the MCP tools come from it."""
