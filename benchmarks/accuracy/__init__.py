"""Measures the reader on folders of cases, and compares runs."""
