"""Measures Scorewright. Not installed; run `python -m benchmarks` from the checkout."""
