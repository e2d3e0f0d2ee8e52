"""The functions and classes that `import labelpond` offers. The commands call them too."""
