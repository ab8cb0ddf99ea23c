"""The assembler's model of a page, and the helpers that its steps share."""
