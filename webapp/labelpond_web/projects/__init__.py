"""Accounts, projects, and who may see them."""
