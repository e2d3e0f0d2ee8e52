"""Annotation runs: their steps and pages."""
