"""A score, or its parts, in other formats."""
