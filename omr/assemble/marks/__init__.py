"""Marks on notes, and directions: articulations, slurs, dynamics, hairpins and other lines."""
