"""The text of one voice in one bar: reading it into the model and writing it back."""
