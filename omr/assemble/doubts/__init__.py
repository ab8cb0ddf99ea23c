"""Reports what was unclear or left out."""
