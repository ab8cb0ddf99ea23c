"""The layout of a whole piece, with corrections applied and bars numbered."""
