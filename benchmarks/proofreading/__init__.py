"""How many planted slips `verify` catches."""
