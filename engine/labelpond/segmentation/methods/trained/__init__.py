"""Gradient-boosted trees that learn from a team's own masks."""
