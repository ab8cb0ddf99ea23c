"""The one account of a score: what is open, and how each bar stands. Every command shows this and nothing else."""
