"""The texts that teach an agent, shipped as an installable skill."""
