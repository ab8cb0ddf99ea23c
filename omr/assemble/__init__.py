"""The assembler: turns the symbols of any reader into a plan. `page.py` and `piece.py` list its steps."""
