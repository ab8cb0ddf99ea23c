"""Reads the symbols of a scanned page with a small neural network."""
