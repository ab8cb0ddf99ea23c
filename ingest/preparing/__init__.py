"""Filling a working directory: copying the inputs, then cleaning each page and finding its layout."""
