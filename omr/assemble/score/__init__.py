"""Builds the score's parts, bars and events from the assembled pages."""
