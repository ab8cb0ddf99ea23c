"""Symbols that are recognised by their geometry: staves, stems, beams, slurs and hairpins."""
