"""The two sides of the comparison: what the pages print, and what the plan says."""
