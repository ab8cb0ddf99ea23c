"""Opening users' files and decoding their pages."""
