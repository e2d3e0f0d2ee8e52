"""Generalized-Gaussian mixtures, fitted to histograms by SFLA and EM.

The first run waits for numba, so compiled functions are plain loops, and Python strings them
together: array expressions, and compiled functions that call others, take seconds to compile.
"""
