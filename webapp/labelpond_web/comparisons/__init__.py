"""Comparing runs, and the runs that are made to be compared: sweeps, imports and rescorings."""
