"""Turning typed corrections of the layout into stored edits, and reporting their effects."""
