"""A segmentation run's results, and uploaded networks."""
