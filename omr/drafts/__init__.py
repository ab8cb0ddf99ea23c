"""Running a reader over a working directory, and storing the result as its draft plan."""
