"""Kernel PDA, the method of the best presets. `annotator.py` puts the parts together."""
