"""Launching and listing runs."""
