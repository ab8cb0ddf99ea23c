"""Showing a score beside its pages: the compare view and the review page."""
