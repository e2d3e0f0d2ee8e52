"""Scoring an annotation run, and reading and exporting its results."""
