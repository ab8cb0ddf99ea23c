"""Measurements on the page image and on the network's masks."""
