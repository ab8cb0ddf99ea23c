"""Reading pages with no agent."""
