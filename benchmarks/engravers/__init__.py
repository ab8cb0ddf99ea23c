"""Makes cases: engraves MusicXML scores with other programs, checks that the pages show them, and ages the pages."""
