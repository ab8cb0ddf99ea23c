"""The score in memory."""
