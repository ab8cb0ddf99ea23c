"""How long the main jobs take, and how much memory."""
