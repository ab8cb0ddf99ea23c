"""Scorewright's operations and their faces: the command line, the MCP server and the skill."""
