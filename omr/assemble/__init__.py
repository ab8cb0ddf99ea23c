"""From symbols, whatever found them, to a score plan."""
