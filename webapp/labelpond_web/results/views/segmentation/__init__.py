"""A segmentation run's pages."""
