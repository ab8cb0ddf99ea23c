"""Optical music recognition: reading pages into a draft plan, and checking a plan against its pages."""
