"""A score's earlier states, kept beside it, and the differences between two of them."""
