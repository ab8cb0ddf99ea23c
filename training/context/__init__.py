"""Fits the costs and counts the rhythms with which the rhythm search reads scans."""
