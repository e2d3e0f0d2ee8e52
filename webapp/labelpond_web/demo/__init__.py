"""Synthetic datasets with finished runs, for a first look."""
