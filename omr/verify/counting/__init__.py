"""Finds missing, doubled and misordered pages and bars."""
