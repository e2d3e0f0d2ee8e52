"""MRI segmentation: mixtures fitted by SFLA and EM, the methods built on them, and metrics."""
