"""Reading the symbols of a working directory's pages, storing them, and applying layout corrections to them."""
