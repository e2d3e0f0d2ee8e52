"""Generalized-Gaussian mixtures, fitted to histograms by SFLA and EM."""
