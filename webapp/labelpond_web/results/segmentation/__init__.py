"""Segmentation runs: their steps and pages."""
