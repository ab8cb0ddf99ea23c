"""The agent's corrections to the detected layout: how they are said, kept and applied."""
