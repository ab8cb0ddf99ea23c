"""Copying input files with only the chosen pages, and without their metadata.

Nothing is compressed with loss again. A blank page stands for each one left out before a chosen one, so page numbers
stay as in the user's file. A picture that is stored sideways gets a new EXIF block with only its orientation.
"""
