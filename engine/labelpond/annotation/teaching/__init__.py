"""Learning one concept from a few screens of answers. `lesson.py` puts the parts together."""
