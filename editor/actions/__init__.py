"""The commands of the `action` wire format, translated into edits of a file or requests to a live editor."""
