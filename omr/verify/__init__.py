"""Holding a plan against its pages."""
