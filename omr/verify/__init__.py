"""Checks a plan against its pages. `proofread.py` lists the steps."""
