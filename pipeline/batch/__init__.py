"""Many scores in one run: finding them, working on each apart, and reporting on all."""
