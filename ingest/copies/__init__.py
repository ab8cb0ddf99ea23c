"""Copies of input files that hold the chosen pages, and nothing else that the files carried."""
