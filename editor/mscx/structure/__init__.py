"""Edits of a saved score's bars, signatures, instruments, page and pitch. Most return remarks for the user.

They work on the XML, since they move notation that the `Score` does not hold and that has to survive unchanged.
"""
