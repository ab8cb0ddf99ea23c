"""Running the network, and what its outputs mean."""
