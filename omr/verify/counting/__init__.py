"""Finds missing, doubled and misordered pages and bars.

At a page turn, bar numbers that agree outrank page numbers, and both outrank rehearsal marks. Nothing is counted across
a page that was not read, or after the last bar number. A miscount by one can pass in a piece's first line, and in a
line with a short bar or an ending. On a scan a number needs a neighbour that confirms it, and single digits are mostly
not read.
"""
