"""Figured bass and fingerings: the small numbers that stand by the notes."""
