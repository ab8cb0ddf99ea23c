"""The types and helpers that the readers, the assembler and the checks share."""
