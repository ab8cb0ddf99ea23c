"""Comparing two scores: one canonical form, one list of changes, and its reports as a diff or as losses."""
