"""Fitting any method that learns to reference masks, with cross-validation over patients."""
