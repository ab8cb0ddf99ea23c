"""Reading untrusted files and writing files safely."""
