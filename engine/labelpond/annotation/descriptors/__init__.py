"""Descriptors turn a photo into a vector."""
