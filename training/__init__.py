"""Builds the models that Scorewright ships. Not installed; run its programs from the checkout."""
