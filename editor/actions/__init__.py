"""The commands of the `action` wire format, carried out on a file, and plans made of them."""
