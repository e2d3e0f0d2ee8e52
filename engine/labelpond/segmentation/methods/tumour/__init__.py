"""Finding tumours without training: locate them first, then let SFLA-EM place the boundary."""
