"""The score plan: its stored format, patches and checks, and its translation to and from the model."""
