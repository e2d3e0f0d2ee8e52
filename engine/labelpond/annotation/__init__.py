"""Photo annotation: descriptors, distances, annotators and their metrics."""
