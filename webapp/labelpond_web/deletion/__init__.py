"""Deleting things: the confirmations, and each project's bin."""
