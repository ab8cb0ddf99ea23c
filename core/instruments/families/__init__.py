"""The catalogue's data, one file a family. `catalogue.py` describes the fields."""
