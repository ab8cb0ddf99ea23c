"""The elements of an MSCX tree, and what they mean: time, staves, signs, pitches, spanners and instruments."""
