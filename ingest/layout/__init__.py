"""Staves, systems and bars on a clean page."""
