"""A disagreement between plan and page, and how certain it is."""
