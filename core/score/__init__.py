"""The score in memory, and the rules of notation that work on it."""
