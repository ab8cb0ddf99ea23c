"""The symbols that an exported PDF holds."""
