"""Seeded music of the kinds that working musicians read, engraved as cases."""
